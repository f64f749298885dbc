"""Recording a debate that another program held."""
