"""The rows of the side-by-side table. In each, the programs take turns and their answers have to agree."""
