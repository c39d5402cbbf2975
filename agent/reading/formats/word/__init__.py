"""Word documents, as Word draws them."""
