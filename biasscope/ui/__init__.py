"""The interactive panels, and the parts that they share. Import them from biasscope.widgets."""
