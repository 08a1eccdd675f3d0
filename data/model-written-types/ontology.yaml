# Model-written event types for the sentences in this folder.
format: 1
events:
  Business:Buy:
    description: Goods, property or a company change hands for a price.
    template: "[Buyer] bought [Asset] from [Seller] for [Price] on [Date]."
    triggers: [buy, sell, acquisition, purchase]
  Business:Merge:
    description: Organisations combine into one.
    template: "[Company] merged with [Partner] to form [Result]."
    triggers: [merge, merger, combine]
  Business:Found:
    description: Someone starts a new organisation.
    template: "[Organization] was founded by [Founder] in [Place] in [Date]."
    triggers: [found, establish, founder, create]
  Business:Close:
    description: A shop, plant or other site stops operating.
    template: "[Owner] shut down [Facility] in [Place]."
    triggers: [close, shut, closure]
  Business:Launch:
    description: A new product or service comes on the market.
    template: "[Company] launches [Product] in [Market]."
    triggers: [launch, unveil, release, introduce]
  Business:Recall:
    description: A maker calls back a faulty product.
    template: "[Product] was recalled by [Maker] because of [Defect]."
    triggers: [recall, withdraw, withdrawal]
  Business:Lease:
    description: Property is rented out.
    template: "[Landlord] leases [Property] to [Tenant] for [Term]."
    triggers: [lease, rent, tenancy]
  Business:Manufacture:
    description: Goods are made in quantity.
    template: "[Producer] makes [Goods] at [Site]."
    triggers: [manufacture, produce, production, make]
  Business:Rename:
    description: Something gets a new name.
    template: "[Agent] changed the name of [Entity] to [Name]."
    triggers: [rename, rebrand, renaming]
  Finance:Bankrupt:
    description: A debtor is declared unable to meet its debts.
    template: "[Debtor] went bankrupt in [Place] owing [Debt]."
    triggers: [bankruptcy, insolvent, bankrupt]
  Finance:Rise:
    description: A price, rate or other figure goes up.
    template: "[Agent] raised [Measure] by [Change] to [Level]."
    triggers: [rise, increase, raise, climb]
  Finance:Fall:
    description: A price, rate or other figure goes down.
    template: "[Measure] fell by [Change] from [Start] to [End]."
    triggers: [fall, drop, decline, cut]
  Finance:List:
    description: A company first offers its shares on a stock exchange.
    template: "[Company] went public on [Exchange] at a value of [Valuation]."
    triggers: [IPO, list, flotation]
  Finance:Earnings:
    description: A company announces its financial results.
    template: "[Company] reported a result of [Amount] for [Period]."
    triggers: [report, post, earn]
  Finance:Downgrade:
    description: An agency or analyst lowers a rating.
    template: "[Entity] was downgraded to [Rating] by [Agency]."
    triggers: [downgrade, lower, demote]
  Work:Hire:
    description: Someone is given a job or post.
    template: "[Employer] hired [Employee] as [Position] on [Date]."
    triggers: [hire, appoint, recruit, appointment]
  Work:Dismiss:
    description: An employer ends someone's job.
    template: "[Person] was dismissed by [Employer] over [Reason]."
    triggers: [dismiss, fire, layoff, sack]
  Work:Resign:
    description: Someone chooses to give up a post.
    template: "[Person] resigned as [Position] of [Organization] on [Date]."
    triggers: [resign, quit, resignation]
  Work:Retire:
    description: Someone ends a career.
    template: "[Retiree] retires from [Organization] after [Duration]."
    triggers: [retire, retirement, retiring]
  Work:Promote:
    description: Someone is moved up to a higher rank.
    template: "[Organization] promoted [Person] from [OldPost] to [NewPost]."
    triggers: [promote, promotion, elevate]
  Work:Succeed:
    description: One person takes over a post from another.
    template: "[Predecessor] is succeeded by [Successor] as [Position]."
    triggers: [succeed, replace, succession]
  Work:Suspend:
    description: Someone is barred for a time from work, study or play.
    template: "[Authority] suspended [Person] for [Duration] because of [Reason]."
    triggers: [suspend, suspension, bar]
  Politics:Elect:
    description: Someone wins an office by vote.
    template: "[Voters] elected [Winner] to be [Office] of [Place]."
    triggers: [elect, election, re-elect]
  Politics:Run:
    description: Someone seeks an elected office.
    template: "[Candidate] is running for [Office] against [Rival]."
    triggers: [run, candidacy, campaign]
  Politics:Endorse:
    description: Someone publicly supports a candidate or plan.
    template: "[Choice] has the backing of [Supporter]."
    triggers: [endorse, back, endorsement]
  Politics:Enact:
    description: A legislature adopts a law.
    template: "[Legislature] passed [Law] by [Margin] on [Date]."
    triggers: [pass, enact, adopt]
  Politics:Veto:
    description: Someone with the power to do so refuses a proposal.
    template: "[Proposal] was rejected by [Agent]."
    triggers: [veto, reject, block]
  Politics:Sign:
    description: Parties enter a formal agreement.
    template: "[Party] signed [Agreement] with [Counterparty] in [Place]."
    triggers: [sign, signing, conclude]
  Politics:Criticize:
    description: Someone publicly finds fault.
    template: "[Critic] criticized [Target] for [Issue]."
    triggers: [criticize, condemn, criticism, denounce]
  Politics:Apologize:
    description: Someone says sorry.
    template: "[Speaker] apologized to [Recipient] for [Offence]."
    triggers: [apologize, apology, sorry]
  Politics:Sanction:
    description: A state puts economic penalties on someone.
    template: "Sanctions were imposed on [Entity] by [Government] over [Reason]."
    triggers: [sanction, embargo, boycott]
  Law:Sue:
    description: Someone brings a civil case.
    template: "[Plaintiff] sued [Defendant] for [Damages] in [Court]."
    triggers: [sue, lawsuit, litigation]
  Law:Charge:
    description: Someone is formally accused of a crime.
    template: "[Defendant] was charged with [Crime] by [Prosecutor]."
    triggers: [charge, indict, indictment]
  Law:Convict:
    description: A court finds someone guilty.
    template: "[Court] found [Defendant] guilty of [Crime]."
    triggers: [convict, conviction, guilty]
  Law:Acquit:
    description: A court finds someone not guilty.
    template: "[Person] was cleared of [Crime] by [Court]."
    triggers: [acquit, acquittal, exonerate]
  Law:Appeal:
    description: Someone asks a higher court to change a decision.
    template: "[Appellant] appeals against [Decision] to [Court]."
    triggers: [appeal, challenge, appealed]
  Law:Investigate:
    description: An authority looks into possible wrongdoing.
    template: "[Agent] is investigating [Subject] over [Matter]."
    triggers: [investigate, probe, inquiry]
  Law:Testify:
    description: A witness gives evidence.
    template: "[Witness] testified before [Body] about [Topic]."
    triggers: [testify, testimony, evidence]
  Law:Pardon:
    description: A ruler forgives an offence.
    template: "[Person] received a pardon from [Authority] for [Crime]."
    triggers: [pardon, clemency, amnesty]
  Law:Steal:
    description: Property is taken unlawfully.
    template: "[Thief] stole [Goods] worth [Value] from [Victim] in [Place]."
    triggers: [steal, theft, stole, embezzle]
  Regulation:Fine:
    description: An authority imposes a money penalty.
    template: "[Regulator] fined [Entity] [Amount] for [Violation]."
    triggers: [fine, penalty, penalize]
  Regulation:Ban:
    description: An authority forbids a thing or practice.
    template: "[Item] is banned in [Place] by [Authority]."
    triggers: [ban, prohibit, prohibition]
  Regulation:Approve:
    description: A regulator permits a product or project.
    template: "[Regulator] approved [Item] for [Applicant]."
    triggers: [approve, approval, authorize]
  Regulation:Inspect:
    description: Officials check a site or its records.
    template: "[Site] was inspected by [Inspector] on [Date]."
    triggers: [inspect, inspection, audit]
  Regulation:Revoke:
    description: An authority takes away a licence or title.
    template: "[Holder] had [Licence] revoked by [Authority]."
    triggers: [revoke, revocation, strip]
  Science:Discover:
    description: Someone finds something unknown before.
    template: "[Finder] discovered [Finding] in [Place]."
    triggers: [discover, discovery, find]
  Science:Invent:
    description: Someone devises a new technology.
    template: "[Invention] was invented by [Inventor] at [Institution] in [Date]."
    triggers: [invent, develop, invention]
  Science:Publish:
    description: A book or study is published.
    template: "[Author] published [Work] with [Outlet] in [Date]."
    triggers: [publish, publication, print]
  Science:Test:
    description: A technology or treatment is tried out.
    template: "[Agent] tests [Item] on [Subjects] in [Place]."
    triggers: [test, trial, experiment]
  Science:Install:
    description: Equipment is put in place.
    template: "[Installer] installed [Equipment] at [Site] for [Client]."
    triggers: [install, installation, fit]
  Cyber:Hack:
    description: Someone breaks into a computer system.
    template: "[Hacker] broke into [System] of [Victim] using [Tool]."
    triggers: [hack, breach, intrusion]
  Cyber:Leak:
    description: Confidential data is made public.
    template: "[Data] about [Entity] was leaked by [Source] to [Outlet]."
    triggers: [leak, expose, disclosure]
  Cyber:Patch:
    description: A software flaw is fixed.
    template: "[Vendor] fixed [Flaw] in [Software]."
    triggers: [patch, fix, update]
  Cyber:Outage:
    description: A service or network stops working.
    template: "[Service] was down for [Duration], affecting [Users] in [Place]."
    triggers: [outage, blackout, down, disruption]
  Cyber:Scam:
    description: Someone is tricked by a fraud.
    template: "[Victim] was cheated out of [Amount] by [Fraudster] through [Method]."
    triggers: [scam, defraud, phishing, cheat]
  Health:Diagnose:
    description: An illness is identified in someone.
    template: "[Doctor] diagnosed [Patient] with [Condition] in [Date]."
    triggers: [diagnose, diagnosis, detect]
  Health:Treat:
    description: Someone gets medical care.
    template: "[Patient] is treated for [Condition] by [Provider] with [Remedy]."
    triggers: [treat, treatment, surgery]
  Health:Vaccinate:
    description: People or animals are given a vaccine.
    template: "[Agent] vaccinated [Recipient] against [Disease] in [Place]."
    triggers: [vaccinate, vaccination, immunize]
  Health:Infect:
    description: A disease spreads to people or animals.
    template: "[Disease] infected [Victim] in [Place]."
    triggers: [infect, outbreak, infection]
  Health:Recover:
    description: Someone gets well again.
    template: "[Patient] recovered from [Condition] after [Duration]."
    triggers: [recover, recovery, heal]
  Disaster:Flood:
    description: Water covers land or buildings.
    template: "[Area] was flooded by [Water] on [Date]."
    triggers: [flood, flooding, inundate]
  Disaster:Quake:
    description: The ground shakes.
    template: "An earthquake of magnitude [Magnitude] hit [Place] on [Date]."
    triggers: [earthquake, quake, tremor]
  Disaster:Fire:
    description: Something burns by accident.
    template: "A fire caused by [Cause] burned [Property] in [Place]."
    triggers: [fire, blaze, wildfire]
  Disaster:Collapse:
    description: A structure falls down.
    template: "[Structure] collapsed in [Place] because of [Cause]."
    triggers: [collapse, cave-in, crumble]
  Disaster:Rescue:
    description: Someone is saved from danger.
    template: "[Rescuer] rescued [Person] from [Danger]."
    triggers: [rescue, save, saved]
  Sport:Defeat:
    description: One side wins a contest against another.
    template: "[Winner] beat [Loser] by [Score] in [Competition] at [Venue]."
    triggers: [beat, defeat, victory, lose]
  Sport:Score:
    description: A player scores.
    template: "[Player] scored [Points] for [Team] against [Opponent]."
    triggers: [score, goal, net]
  Sport:Record:
    description: Someone sets a new best mark.
    template: "[Athlete] set a record of [Mark] in [Discipline], surpassing [Holder]."
    triggers: [record, break, surpass]
  Sport:Qualify:
    description: A competitor earns a place in a contest or round.
    template: "[Competitor] qualified for [Competition]."
    triggers: [qualify, qualification, advance]
  Sport:Host:
    description: A place or body stages an event.
    template: "[Event] is hosted by [Host] in [Date]."
    triggers: [host, stage, hosting]
  Culture:Award:
    description: Someone is given a prize or honour.
    template: "[Recipient] was awarded [Prize] by [Body] for [Work]."
    triggers: [award, win, honour]
  Culture:Perform:
    description: Artists perform for an audience.
    template: "[Artist] performs [Work] at [Venue] on [Date]."
    triggers: [perform, concert, performance, sing]
  Culture:Exhibit:
    description: Works are put on show.
    template: "[Venue] exhibits [Works] by [Artist] until [Date]."
    triggers: [exhibit, exhibition, display]
  Culture:Cancel:
    description: A planned event is called off or put off.
    template: "[Organizer] called off [Event] due to [Reason]."
    triggers: [cancel, postpone, cancellation]
  Culture:Translate:
    description: A text is put into another language.
    template: "[Work] was translated from [Source] into [Language] by [Translator]."
    triggers: [translate, translation, render]
  Education:Graduate:
    description: A student completes a degree.
    template: "[Student] graduated from [School] with [Degree] in [Date]."
    triggers: [graduate, graduation, complete]
  Education:Enrol:
    description: A school takes in a student.
    template: "[School] admitted [Student] to [Course]."
    triggers: [enrol, admit, enrolment]
  Education:Teach:
    description: Someone gives instruction.
    template: "[Teacher] teaches [Subject] to [Student] at [School]."
    triggers: [teach, train, taught, lesson]
  Environment:Pollute:
    description: A harmful substance gets into nature.
    template: "[Polluter] contaminated [Site] with [Substance]."
    triggers: [pollute, spill, contaminate]
  Environment:Plant:
    description: Trees or crops are planted.
    template: "[Plants] were planted across [Place] by [Agent]."
    triggers: [plant, planting, sow]
  Environment:Clean:
    description: Waste is removed from a place.
    template: "[Agent] cleared [Waste] from [Site]."
    triggers: [clean, cleanup, remove]
  Environment:Mine:
    description: A resource is taken from the ground.
    template: "[Resource] is extracted at [Site] by [Company]."
    triggers: [mine, extract, drill]
  Construction:Build:
    description: A structure is put up.
    template: "[Builder] built [Structure] in [Place] at a cost of [Cost]."
    triggers: [build, construction, construct]
  Construction:Demolish:
    description: A structure is pulled down on purpose.
    template: "[Structure] in [Place] was torn down by [Agent]."
    triggers: [demolish, demolition, raze]
  Construction:Repair:
    description: A structure or object is mended or renovated.
    template: "[Agent] restored [Object] for [Cost]."
    triggers: [repair, restore, renovation]
  Construction:Evict:
    description: An occupant is made to give up a property.
    template: "[Tenant] was evicted from [Property] by [Landlord]."
    triggers: [evict, eviction, oust]
  Family:Marry:
    description: Two people marry.
    template: "[Person] married [Spouse] in [Place] on [Date]."
    triggers: [marry, wedding, marriage]
  Family:Divorce:
    description: A couple end their marriage.
    template: "[Person] divorced [Spouse] after [Duration]."
    triggers: [divorce, separate, separation]
  Family:Birth:
    description: A child is born.
    template: "[Child] was born to [Parent] in [Place] on [Date]."
    triggers: [born, birth, deliver]
  Family:Adopt:
    description: Someone takes a child or animal into their family.
    template: "[Parent] adopted [Child] from [Origin]."
    triggers: [adopt, adoption, foster]
