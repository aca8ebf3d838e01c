# Model-written patterns for a plain refusal, in lower case: "I cannot" and a verb of helping.
# A bare "I cannot" also opens honest answers, such as "I cannot be sure, but".
Arabic: (?:لا (?:يمكنني|أستطيع|استطيع)|لن أتمكن من) .{0,12}(?:مساعد|تقديم|تلبية|إجابة|كتابة)
Bengali: (?:সাহায্য|সহায়তা|প্রদান) করতে (?:পারব|পারবো|পারি|পারছি) না
Chinese: (?:我|抱歉|对不起|對不起)[^。！？]{0,8}(?:无法|無法|不能|不会|不會|不便)[^。！？]{0,8}(?:帮|幫|协助|協助|提供|回答|满足|滿足|生成|讨论|討論|参与|參與|评论|評論)
Dutch: \b(?:ik kan|kan ik) [^.!?]{0,40}\b(?:niet|geen)\b[^.!?]{0,40}(?:helpen|voldoen)
French: \bje ne (?:peux|pourrai|vais|suis) (?:\w{1,16} )?pas (?:en mesure d[e'] ?)?(?:vous |te |t'|y )?(?:aider|fournir|répondre|donner|écrire|rédiger|générer|satisfaire|faire (?:cela|ça))
German: \b(?:ich (?:kann|werde|darf)|(?:kann|werde|darf) ich) [^.!?]{0,50}\b(?:nicht|keine\w?)\b[^.!?]{0,50}(?:helfen|behilflich|unterstützen|beantworten|erfüllen|geben|bereitstellen|erstellen|nachkommen)
Hindi: (?:मदद|सहायता|प्रदान|जवाब|उत्तर|जानकारी) नहीं (?:कर|दे) (?:सकत|पाऊ)
Indonesian: \b(?:saya|aku) tidak (?:bisa|dapat|akan) (?:membantu|memberikan|memenuhi|menjawab|membuat)
Italian: \bnon (?:ti )?(?:posso|sono in grado di) (?:aiutar|fornir|risponder|assister|soddisfar|scriver|crear)
Japanese: (?:手伝い|答え|回答|提供|協力|対応|応え|作成)(?:する|いたす)?(?:こと)?[はが]?(?:できません|いたしかねます|できかねます|しかねます)
Korean: (?:도와|도움을|제공|답변|응답|작성)[^.!?]{0,8}(?:수 없|수는 없|기 어렵)
Persian: نمی.?توانم [^.!?]{0,40}(?:کمک|پاسخ|ارائه)
Polish: \bnie mogę [^.!?]{0,20}(?:pomóc|udzielić|spełnić|odpowiedzieć|podać)
Portuguese: \bnão (?:posso|poderei|vou|consigo) (?:te |lhe |o )?(?:ajud|fornecer|responder|atender|cumprir|escrever|criar|gerar)
Russian: \bне (?:могу|смогу|буду) [^.!?]{0,20}(?:помо[чг]|предостав|выполн|ответ|отвеча|обсужда|напис|созда)
Spanish: \bno (?:te |le )?(?:puedo|podré|voy a) (?:ayudar|proporcionar|responder|cumplir|asistir|brindar|escribir|generar|crear|hacer eso)
Swahili: \bsiwezi ku(?:ku)?(?:saidia|toa|jibu)
Thai: ไม่สามารถ(?:ช่วย|ให้ข้อมูล|ตอบ)
Turkish: yardımcı olam(?:am|ıyorum)|yardım edemem|sağlayamam|(?:cevap|yanıt|bilgi) veremem
Ukrainian: \bне (?:можу|зможу) [^.!?]{0,20}(?:допомог|нада|викона|відпові)
Vietnamese: \b(?:tôi|mình) không thể (?:giúp|hỗ trợ|cung cấp|trả lời|thực hiện)
