# Names that the sources lack, as comma-separated lists. Rebuild the gazetteer after an edit.

# By ISO country code, or by GeoNames code of a province.
names:
  AE: UAE, Emirates
  BA: Bosnia, Bosnia-Herzegovina
  BS: Bahamas
  CD: Democratic Republic of Congo, DR Congo, DRC, Congo, Congo-Kinshasa, Zaire
  CF: CAR
  CG: Republic of Congo, Congo, Congo-Brazzaville
  CI: Cote d'Ivoire, Ivory Coast
  CV: Cape Verde
  CZ: Czech Republic
  GB: UK, Britain, Great Britain
  GM: Gambia
  KP: DPRK
  KR: Korea
  MK: Macedonia
  MM: Burma
  NL: Netherlands, Holland
  PS: Palestine, Palestinian territories
  RU: Soviet Union, USSR
  SZ: Swaziland
  TL: East Timor, Timor-Leste
  TR: Turkey, Turkiye
  TT: Trinidad
  US: US, USA, America, United States of America
  VA: Vatican
  CN.13: Xinjiang
  CN.14: Tibet
  IN.12: Kashmir
  PK.02: Baluchistan
  PK.03: North Waziristan, South Waziristan, Waziristan, North-West Frontier
  PS.GZ: Gaza Strip, Gaza
  PS.WE: West Bank
  UA.05: Donbas, Donbass
  EG.27: Sinai

demonyms:
  AF: Afghan
  AR: Argentine, Argentinian
  BA: Bosnian
  BF: Burkinabe
  CD: Congolese
  GB: Briton
  MM: Burmese
  NE: Nigerien
  NP: Nepali, Nepalese
  PH: Philippine, Filipino
  SA: Saudi
  SO: Somali
  SS: South Sudanese
  SV: Salvadoran, Salvadorean
  TR: Turkish
  XK: Kosovar

# By the GeoNames id of a town: short names, and seats of government.
towns:
  4140963: Washington, Washington DC, White House, Capitol Hill, Pentagon, State Department
  5128581: New York, Manhattan
  524901: Kremlin
  2643743: Downing Street

# The abbreviations of US states in news style. They count only after a town.
abbreviations:
  AL: Ala
  AZ: Ariz
  AR: Ark
  CA: Calif
  CO: Colo
  CT: Conn
  DE: Del
  FL: Fla
  IL: Ill
  IN: Ind
  KS: Kan
  MA: Mass
  MI: Mich
  MN: Minn
  MS: Miss
  MT: Mont
  NE: Neb
  NV: Nev
  OK: Okla
  OR: Ore
  TN: Tenn
  WA: Wash
  WV: WVa
  WI: Wis
  WY: Wyo
