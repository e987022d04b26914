"""The geometry of each chart. Positions are percentages, so that a chart fits any width."""
