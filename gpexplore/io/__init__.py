"""Reading genotypes, phenotypes, pedigrees and maps as people save them. Start at `dataset`."""
