"""Abbreviations that precede a name, so that their period ends neither a sentence nor a mention."""


def _parse_words(words: str) -> frozenset[str]:
    return frozenset(words.split())


# A title is no part of the name that follows it.
TITLES = _parse_words("""
    Adm Adv Ald Alh Amb Arch Asst Assoc Atty Bp Br Brig Capt Cdr Cde Cllr Cmdr Col Comdr Comm Const Cpl
    Cst Dep Det Dir Dr Dra Drs Engr Eng Ens Evang Flt Fr Gen Gov Govs Hon Ing Insp Lic Lieut Lt Maj Messrs
    Mgr Mlle Mme Mr Mrs Ms Msgr Mx Ofc Pfc Pharm Pres Prof Pst Pte Pvt Rep Reps Rev Rt Sec Sen Sens Sgt Sh
    Shri Smt Spc Sqn Sra Srta Supt Tpr Ven
""")
# A prefix is the first word of a name, as in "Ft. Worth" and "Md. Karim Uddin".
NAME_PREFIXES = _parse_words("Bgy Brgy Ft Lk Ma Md Mohd Mst Mt Mtn Muhd Pt Pta Pto Sk St Sta Ste Sto")
# After a name or a number, a prefix is a state, a street or a surname: "Bowie, Md.", "Main St.", "Jack Ma."
NAME_PREFIX_PATTERN = (
    r"\b(?:(?<!\p{Lu}\w+,\s+)Md|(?<!\p{Lu}\w+\s+|\d\w*\s+)(?:St|Ma|Pt|Mtn)"
    rf"|{'|'.join(sorted(NAME_PREFIXES - {'Ma', 'Md', 'Mtn', 'Pt', 'St'}))})"
)
