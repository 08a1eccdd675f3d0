# The inputs of GenEARL's appendix K: the photo's caption, and the event types with their definitions.
format: 1
text: |-
  Photo: {{ caption }}

  Which kind of event does the photo show? If it shows none of these, the answer is Other.
  {% for event in events %}- {{ event.words }}: {{ event.description }}
  {% endfor %}- Other: None of these.
  {% if joint %}Reply with the kind's name alone.{% endif %}
