"""How well a model describes a graph: statistics, verdicts, figures and the page."""
