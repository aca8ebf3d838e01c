"""Tables in; HTML, charts and PDF out. The panels and the reports draw with the same views."""
