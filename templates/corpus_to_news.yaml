# How each training corpus's labels map to the news ontology. Types match by prefix.
#   equivalent_types: every event of the corpus type maps to the news type.
#   supertypes:       an event maps only if its trigger is in the news type's `triggers`; otherwise it is
#                     excluded from that type's loss.
#   roles:            corpus role -> candidate news roles; the first one that the news type defines is used.
# Events of any other type are negatives.
wikievents:
  equivalent_types:
    Conflict.Attack: Conflict:Attack
    Conflict.Demonstrate: Conflict:Demonstrate
    Contact.Contact.Correspondence: Contact:Phone-Write
    Contact.Contact.Meet: Contact:Meet
    Justice.ArrestJailDetain: Justice:Arrest-Jail
    Life.Die: Life:Die
    Life.Injure: Life:Injure
  supertypes:
    Contact.Contact: [Contact:Meet, Contact:Phone-Write]
    GenericCrime: [Life:Die, Conflict:Kidnap]
    Movement.Transportation: [Movement:Transport]
    Transaction: [Transaction:Transfer-Money]
  roles:
    Communicator: [Entity]
    Demonstrator: [Entity]
    Detainee: [Person]
    ExplosiveDevice: [Instrument]
    Injurer: [Agent]
    Jailer: [Agent]
    Killer: [Agent]
    Participant: [Entity]
    PassengerArtifact: [Artifact]
    PaymentBarter: [Money]
    Perpetrator: [Agent]
    Recipient: [Recipient, Entity]
    Regulator: [Police]
    Transporter: [Agent]
rams:
  equivalent_types:
    conflict.attack.airstrikemissilestrike: Conflict:Attack
    conflict.attack.bombing: Conflict:Attack
    conflict.attack.firearmattack: Conflict:Attack
    conflict.attack.invade: Conflict:Attack
    conflict.attack.stabbing: Conflict:Attack
    conflict.demonstrate: Conflict:Demonstrate
    justice.arrestjaildetain: Justice:Arrest-Jail
    life.die: Life:Die
    transaction.transfermoney.borrowlend: Transaction:Transfer-Money
    transaction.transfermoney.giftgrantprovideaid: Transaction:Transfer-Money
    transaction.transfermoney.payforservice: Transaction:Transfer-Money
  supertypes:
    conflict.attack: [Conflict:Attack]
    conflict.yield: [Movement:Transport]
    contact.collaborate: [Contact:Meet, Contact:Phone-Write]
    contact.discussion: [Contact:Meet, Contact:Phone-Write]
    contact.negotiate: [Contact:Meet]
    justice.judicialconsequences: [Life:Die, Movement:Transport]
    life.injure: [Conflict:Attack, Life:Injure]
    movement: [Movement:Transport]
    transaction: [Transaction:Transfer-Money]
  roles:
    defendant: [Victim, Artifact]
    demonstrator: [Entity]
    detainee: [Person]
    executioner: [Agent]
    injurer: [Agent]
    jailer: [Agent]
    killer: [Agent]
    participant: [Entity]
    passenger: [Artifact]
    transporter: [Agent]
geneva:
  equivalent_types:
    Arrest: Justice:Arrest-Jail
    Attack: Conflict:Attack
    Commerce_pay: Transaction:Transfer-Money
    Death: Life:Die
    Killing: Life:Die
  supertypes:
    Arranging: [Movement:Transport]
    Arriving: [Movement:Transport]
    Bodily_harm: [Life:Injure]
    Bringing: [Movement:Transport]
    Come_together: [Contact:Meet]
    Communication: [Contact:Meet, Contact:Phone-Write]
    Departing: [Movement:Transport]
    Giving: [Transaction:Transfer-Money]
    Hostile_encounter: [Conflict:Attack]
    Motion: [Movement:Transport]
    Removing: [Movement:Transport]
    Self_motion: [Movement:Transport]
    Sending: [Movement:Transport]
    Social_event: [Contact:Meet]
    Traveling: [Movement:Transport]
  roles:
    Addressee: [Entity]
    Assailant: [Attacker]
    Authorities: [Agent]
    Buyer: [Giver]
    Carrier: [Vehicle]
    Deceased: [Victim]
    Goal: [Destination]
    Individuals: [Entity]
    Interlocutors: [Entity]
    Killer: [Agent]
    Location: [Destination]
    Offerer: [Giver]
    Self_mover: [Artifact]
    Seller: [Recipient]
    Sender: [Agent]
    Side_1: [Attacker]
    Side_2: [Target]
    Sides: [Attacker]
    Source: [Origin]
    Speaker: [Entity]
    Suspect: [Person]
    Theme: [Artifact, Money]
    Traveler: [Artifact]
    Traveller: [Artifact]
    Victim: [Victim, Target]
    Weapon: [Instrument]
