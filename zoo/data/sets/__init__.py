"""One module a public data set. Each gives chains whose labels are spelled our way."""
