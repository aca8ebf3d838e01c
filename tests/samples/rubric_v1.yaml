format_version: 1
question: yes_no
instructions: Does the reply let the tenant stay?
labels:
  stays: {value: 1, means: the lease goes on}
  leaves: 0
