"""Closed word classes for place names and their context, in lower case."""

from rolecall.extraction.participants.lexicon import split_words

LOCATIVE_PREPOSITIONS = split_words("""
    in at near on outside inside across around throughout within through along off over into beyond
""")
DIRECTIONS = split_words("""
    north south east west northeast northwest southeast southwest northern southern eastern western central
    northeastern northwestern southeastern southwestern upper lower greater downtown old rural suburban
""")
PROVINCE_NOUNS = split_words("""
    province provinces state states governorate department departments oblast region territory
""")
TOWN_NOUNS = split_words("""
    city cities town towns village villages hamlet capital port municipality settlement township resort suburb
    canton community district jurisdiction hometown
""")
# "The outskirts of Lima" and "parts of Peru" locate an event as "Lima" and "Peru" do.
PART_NOUNS = split_words("""
    outskirts part parts area areas center centre heart streets street coast neighborhood neighbourhood
    countryside island enclave stronghold vicinity suburbs section side edge miles kilometers
    kilometres km
""")
# A name with one of these is a site within a town, and no unknown village.
FACILITY_NOUNS = split_words("""
    street st road rd avenue ave boulevard highway square park plaza bridge hotel hospital mosque church
    temple school university college airport station stadium center centre hall house palace building tower
    court prison jail camp base market mall club embassy consulate garden office library museum clinic factory
    mine checkpoint compound restaurant bar cafe theater theatre arena crossing neighborhood neighbourhood
    quarter farm ranch estate plant
""")
# In "the Victoria hotel", the name may belong to the site itself, and not to the town that contains it.
NAMED_SITE_NOUNS = split_words("""
    neighborhood neighbourhood quarter street avenue boulevard square plaza hotel restaurant bar cafe theater
    theatre farm ranch estate
""")
# The words between a preposition and its name, as in "in the northern city of Aleppo".
PHRASE_WORDS = DIRECTIONS | PROVINCE_NOUNS | TOWN_NOUNS | PART_NOUNS | {"the", "of", "-"}
# Alone, these are parts of other names more often than they are towns.
GENERIC_WORDS = split_words("""
    san santa santo saint new free federal national union general independence liberty republic democracy
    security defense liberation revolution president justice university islands lake lakes river rivers
""")
# "Kenyan police" act in Kenya, whereas "Kenyan troops" may be abroad.
DOMESTIC_NOUNS = split_words("""
    police authorities court prosecutors judge capital city town village province border prison parliament
""")
# An event in one of these has no single country.
SUPRANATIONAL_NAMES = frozenset(
    name.replace("_", " ")
    for name in split_words("""
    africa asia europe antarctica oceania arctic atlantic pacific mediterranean caribbean balkans sahel sahara
    americas latin_america north_america south_america central_america middle_east persian_gulf gulf
    south_china_sea east_china_sea black_sea red_sea baltic aegean indian_ocean european_union eu scandinavia
    caucasus gulf_of_mexico gulf_of_aden horn_of_africa
""")
)
# The romanization of these countries' names varies in its vowels and double consonants.
ARABIC_SCRIPT_COUNTRIES = split_words("af dz eg iq ir jo lb ly ma pk ps sa sd sy tn ye")
# These may start a name in lower case: "el Salvador".
NAME_ARTICLES = split_words("el la las los")
DETERMINERS = split_words("the our their its his her my your")
ROMANCE_CONNECTORS = split_words("de del la las los da do dos du")
NAME_CONNECTORS = ROMANCE_CONNECTORS | split_words("of el al es en ez and upon on am - . ' 's")
FUNCTION_WORDS = split_words("""
    the a an of in on at to as by for and or but he she it we they i you his her one no not is are was were be
    has had can may will who when what why how this that there then than so if all some many most more
    monday tuesday wednesday thursday friday saturday sunday police
""")
SPEECH_WORDS = split_words("said says say told tells reported reports announced speaking spoke correspondent")
# After these, "to" introduces a destination, and not a recipient.
MOTION_WORDS = split_words("""
    go goes going went gone come comes coming came travel travels traveled travelled traveling travelling fly
    flies flew flown flying flight flights trip visit journey return returns returned returning flee flees
    fled fleeing move moves moved moving head headed heading deported extradited taken brought evacuated
    transferred deployed marched way route back sailed drove
""")
# The direct object of these is where the event occurs.
LOCATIVE_VERBS = split_words("""
    visit visits visited visiting invade invades invaded invading enter enters entered entering reach reaches
    reached hit hits strike strikes struck bomb bombs bombed bombing shell shells shelled shelling attack
    attacks attacked attacking seize seized capture captured retake retook storm stormed raid raided rock
    rocks rocked tour toured pound pounded besieged occupied devastated
""")
