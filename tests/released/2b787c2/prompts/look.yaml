# The inputs of GenEARL's figure 4: the vision model names the role itself.
format: 1
images: [photo, object]
text: >-
  The first picture shows an event of the type {{ event.name }}, and the second shows one participant in it.
  {{ event.template }}
  Which role does it play: {{ roles | join(", ", attribute="name") }} or Other?
  {% if joint %}Reply with the role alone.{% endif %}
