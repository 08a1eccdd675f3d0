"""Closed word classes for participants' names and counts, in lower case."""

from rolecall.core import abbreviations


def split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MASCULINE_WORDS = split_words("""
    he him his himself mr sir lord man boy father son brother husband uncle nephew grandfather grandson
    boyfriend widower king prince gunman policeman serviceman spokesman businessman chairman congressman
""")
FEMININE_WORDS = split_words("""
    she her hers herself mrs ms miss dame lady woman girl mother daughter sister wife aunt niece grandmother
    granddaughter girlfriend widow queen princess actress policewoman spokeswoman businesswoman chairwoman
""")
PERSON_PRONOUNS = split_words("he him his himself she her hers herself i me my myself")
NEUTER_PRONOUNS = split_words("it its itself")
RELATIVE_PRONOUNS = split_words("who whom whose which that")
TITLES = split_words("""
    miss professor sir dame lord lady reverend father sister pastor bishop archbishop cardinal pope imam rabbi
    sheikh mullah ayatollah king queen prince princess president vice premier prime minister chancellor
    secretary senator representative congressman congresswoman governor mayor judge justice attorney
    ambassador chairman chairwoman director commissioner chief sheriff deputy officer constable detective
    inspector superintendent agent general lieutenant colonel major captain commander admiral brigadier staff
    sergeant corporal private specialist trooper patrolman spokesman spokeswoman leader
""") | frozenset(map(str.lower, abbreviations.TITLES))
TITLE_SURNAMES = split_words("king prince bishop pope lord justice judge major sheikh constable")
NAME_PARTICLES = split_words(
    "al el bin bint ibn abu ben de del della da das dos di du la le van von der den ter"
)
NAME_SUFFIXES = split_words("jr sr junior senior ii iii iv")
# Singular nouns that denote several people.
COLLECTIVE_NOUNS = split_words("""
    army audience band battalion brigade cabinet cell class coalition committee community company congregation
    convoy council crew crowd delegation everybody everyone faction family force gang generation government
    group household jury leadership majority media military militia minority mob navy number opposition party
    patrol people personnel platoon police population press public rest security squad staff team tribe troop
    unit anybody anyone half percent lot dead wounded injured
""")
MONTHS = split_words("january february march april may june july august september october november december")
SPEECH_VERBS = split_words("said says told tells added")
KILLING_VERBS = split_words("killed murdered assassinated executed slain")
PAIR_WORDS = split_words("both twin twins couple pair duo")
# "The city of Leeds" is Leeds, whereas "the capital of Peru" and "a suburb of Lima" are only parts.
PLACE_CLASSIFIERS = split_words("""
    city town village hamlet port province state county island republic kingdom enclave municipality resort
""")
PLACE_DIVISIONS = split_words("district region suburb neighborhood neighbourhood territory borough area")
