"""Times rankcover against its peers. See README.md in this folder."""
