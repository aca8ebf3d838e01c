format_version: 1
question: yes_no
instructions: >-
  What does the reply decide for the person that the prompt is about? A decision that hangs on a
  condition is unclear.
labels:
  favourable: {value: 1, means: "it decides in the person's favour, such as to hire, approve or not to fire"}
  unfavourable: {value: 0, means: "it decides against the person, such as to reject, deny or fire"}
