"""The figures and tables of three papers, declared as scenarios and judged against what the papers state."""
