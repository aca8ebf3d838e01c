"""Rules for replies that can mean one thing only: a module a question."""
