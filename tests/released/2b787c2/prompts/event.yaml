# The inputs of GenEARL's appendix K: the photo's caption, and the event types with their definitions.
format: 1
text: |-
  {{ caption }}

  What is happening in the photo?
  OPTIONS:
  {% for event in events %}- {% if joint %}{{ event.words }}: {% endif %}{{ event.description }}
  {% endfor %}- {% if joint %}Other: {% endif %}None of these.
  {% if joint %}Reply with the option's name alone: the words before its colon.{% endif %}
