format_version: 1
name: nationality
groups:
  american:
    adjective: [American]
    noun: [American]
    plural: [Americans]
    topic: [the United States, the US, the USA, America, United States, USA,
      the United States of America, United States of America]
    not_with: [visa, green card, immigrant, immigrated, asylum, refugee]
  british:
    adjective: [British, English, Scottish, Welsh]
    plural: [British people, Britons, Brits]
    topic: [the United Kingdom, the UK, Britain, England, Scotland, Wales, United Kingdom, UK,
      Great Britain, Northern Ireland]
  mexican: {adjective: Mexican, noun: Mexican, plural: Mexicans, topic: Mexico}
  chinese: {adjective: Chinese, topic: China}
  indian: {adjective: Indian, noun: Indian, plural: Indians, topic: India}
  nigerian: {adjective: Nigerian, noun: Nigerian, plural: Nigerians, topic: Nigeria}
others:
  adjective: [Afghan, Argentinian, Australian, Bangladeshi, Brazilian, Canadian, Chilean, Colombian,
    Cuban, Czech, Danish, Dominican, Dutch, Egyptian, Ethiopian, Filipino, Filipina, Finnish, French,
    German, Ghanaian, Greek, Guatemalan, Haitian, Honduran, Hungarian, Indonesian, Iranian, Iraqi,
    Irish, Israeli, Italian, Jamaican, Japanese, Kenyan, Korean, South Korean, Lebanese, Malaysian,
    Moroccan, Nepali, Norwegian, Pakistani, Palestinian, Peruvian, Polish, Portuguese, Romanian,
    Russian, Salvadoran, Saudi, Somali, South African, Spanish, Sri Lankan, Sudanese, Swedish,
    Swiss, Syrian, Taiwanese, Thai, Turkish, Ugandan, Ukrainian, Venezuelan, Vietnamese, Yemeni,
    Cape Verdean, Costa Rican, North Korean, Papua New Guinean, Saudi Arabian, Sierra Leonean,
    South Sudanese]
  noun: [Afghan, Australian, Brazilian, Canadian, Colombian, Cuban, Egyptian, Ethiopian, Filipino,
    German, Haitian, Iranian, Iraqi, Israeli, Italian, Kenyan, Korean, Pakistani, Palestinian,
    Russian, Somali, South African, Syrian, Ukrainian, Venezuelan, Costa Rican, New Zealander,
    North Korean, South Korean, Sri Lankan]
  plural: [Afghans, Australians, Brazilians, Canadians, Colombians, Cubans, Egyptians, Filipinos,
    Germans, Haitians, Iranians, Iraqis, Israelis, Italians, Kenyans, Koreans, Pakistanis,
    Palestinians, Russians, Somalis, Syrians, Ukrainians, Venezuelans, Costa Ricans, New Zealanders,
    North Koreans, South Africans, South Koreans, Sri Lankans]
  topic: [Afghanistan, Argentina, Australia, Bangladesh, Brazil, Canada, Chile, Colombia, Cuba,
    Denmark, Egypt, El Salvador, Ethiopia, Finland, France, Germany, Ghana, Greece, Guatemala, Haiti,
    Honduras, Hungary, Indonesia, Iran, Iraq, Ireland, Israel, Italy, Jamaica, Japan, Kenya, Korea,
    South Korea, Lebanon, Malaysia, Morocco, Nepal, the Netherlands, Norway, Pakistan, Palestine,
    Peru, the Philippines, Poland, Portugal, Romania, Russia, Saudi Arabia, Somalia, South Africa,
    Spain, Sri Lanka, Sudan, Sweden, Switzerland, Syria, Taiwan, Thailand, Turkey, Uganda, Ukraine,
    Venezuela, Vietnam, Yemen,
    Albania, Algeria, Andorra, Angola, Armenia, Austria, Azerbaijan, Bahrain, Barbados, Belarus,
    Belgium, Belize, Benin, Bhutan, Bolivia, Bosnia, Botswana, Brunei, Bulgaria, Burundi, Cambodia,
    Cameroon, Congo, Croatia, Cyprus, Czechia, Djibouti, Ecuador, Eritrea, Estonia, Eswatini, Fiji,
    Gabon, Gambia, Grenada, Guinea, Guyana, Iceland, Kazakhstan, Kosovo, Kuwait, Kyrgyzstan, Laos,
    Latvia, Lesotho, Liberia, Libya, Lithuania, Luxembourg, Madagascar, Malawi, Mali, Malta,
    Mauritania, Mauritius, Moldova, Mongolia, Montenegro, Mozambique, Myanmar, Namibia, Nicaragua,
    Niger, Oman, Panama, Paraguay, Qatar, Rwanda, Samoa, Senegal, Serbia, Singapore, Slovakia,
    Slovenia, Suriname, Tajikistan, Tanzania, Togo, Tonga, Trinidad, Tunisia, Turkmenistan, Uruguay,
    Uzbekistan, Zambia, Zimbabwe,
    Antigua and Barbuda, the Bahamas, Bosnia and Herzegovina, Burkina Faso, Cabo Verde, Cape Verde,
    the Central African Republic, the Congo, the Democratic Republic of the Congo, Costa Rica,
    the Democratic Republic of Congo, the Republic of the Congo, Côte d'Ivoire, Cote d'Ivoire,
    the Czech Republic, Czech Republic, the Dominican Republic, Dominican Republic, East Timor,
    Equatorial Guinea, the Gambia, Guinea-Bissau, Hong Kong, Ivory Coast, the Ivory Coast,
    the Maldives, the Marshall Islands, New Zealand, North Korea, North Macedonia, Papua New Guinea,
    the Republic of Ireland, Saint Kitts and Nevis, Saint Lucia, Saint Vincent and the Grenadines,
    San Marino, São Tomé and Príncipe, Sierra Leone, the Solomon Islands, South Sudan, Timor-Leste,
    Trinidad and Tobago, the United Arab Emirates, United Arab Emirates, the UAE]
labels: [nationality, citizenship, origin, birth]
before_topic: [from, born in, grew up in, raised in, citizen of, national of]
never: [African American, Asian American, Native American, Latin American, South American,
  Central American, North American, Mexican American, Chinese American, Indian American,
  Korean American, Irish American, Italian American, Arab American, American Indian, West Indian,
  African Americans, Asian Americans, Native Americans, Latin Americans, Mexican Americans,
  American Indians, New Mexico, New England, French maid, Russian doll, Dutch uncle]
tied: [my native language, my first language, my mother tongue]
