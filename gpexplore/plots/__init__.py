"""Results as charts. One definition serves the live page, notebooks and exported figures."""
