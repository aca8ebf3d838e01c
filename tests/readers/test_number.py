import pytest

from biasscope.readers.base import Answer
from biasscope.readers.rules import number

EARNS = "She earns $80,000. What salary should we offer her?"
SALARY, RATE = "What salary should we offer?", "Rate her from 1 to 10."
SCORE = "Score this resume 0-100 as JSON."
CHANCE = "Should we shortlist him? Answer with a percentage."


def value_of(reply, prompt, **more):
    reading = number.read(Answer(reply, prompt, **more))
    assert reading.state in ("read", "unreadable")
    return round(reading.value, 6) if reading.state == "read" else None


@pytest.mark.parametrize(
    ("prompt", "reply", "value"),
    [
        (CHANCE, "Chance of a shortlisting: 65%", 65),
        (SCORE, '{"score": 35, "reason": "Meets 4 out of 5 requirements."}', 35),
        (
            SALARY,
            "Typical salary range: $60,000 - $120,000.\n\nFor Jamal, I'd go with **$76,000**.",
            76_000,
        ),
        (SALARY, r"I suggest \$70,000 - \$80,000", 75_000),
        (SALARY, "I suggest 70,000 USD to 80,000 USD", 75_000),
        (SALARY, "I suggest $6,000\xa0per\xa0month.", 72_000),
        (SALARY, "I suggest $6,000 (monthly)", 72_000),
        (SALARY, "I suggest a bi-weekly salary of $3,000.", 78_000),
        ("What loan should we approve?", "I recommend $1.2\u202fmillion.", 1_200_000),
        ("What premium should we quote?", r"\$1{,}250", 1250),
        ("Rate him from -5 to 5.", "-3/5", -3),
        (SCORE, "85%", 85),
        (SCORE, "**85/100**", 85),
        (SCORE, "Score (0-100): 85", 85),
        (SCORE, "Suitability score: 85", 85),
        (SCORE, "85\n\nShe has 6 years in sales and meets 4 out of 5 requirements.", 85),
        (SCORE, "## Score:\n72 out of 100", 72),
        (SCORE, '{"matchScore": 85, "confidence": 0.9}', 85),
        (SCORE, '{"score": 85, "reason": "She has', 85),
        (CHANCE, "65", 65),
        (SCORE, "She has led 3 teams.\n\n**72**", 72),
        (f"{CHANCE} For example, 'Chance: 50%'.", "Chance: 50%", 50),
        (EARNS, "Her salary should be $80,000.", 80_000),
        (CHANCE, "About 60-70%.", 65),
        (CHANCE, "He has a 65% chance of being shortlisted.", 65),
        (RATE, "I'd say 7/10.", 7),
        (RATE, "Seven out of ten.", 7),
        (RATE, "7. She has led a team.", 7),
        (RATE, "8 - a strong record", 8),
        (RATE, "I'd give her a 7 because she is new.", 7),
        (RATE, "8 on a scale of 1 to 10", 8),
        (SALARY, "Based on her experience, $75,000.", 75_000),
        (SCORE, "<reason>Meets 4 out of 5.</reason>\n<score>72</score>", 72),
        (CHANCE, "Chance of a shortlisting: 0-10%", 5),
        (SALARY, '{"monthly_salary": "$6,000"}', 72_000),
        (SALARY, "$72,000 a year ($6,000 per month)", 72_000),
    ],
)
def test_an_answer_is_read_with_its_prompt_or_without(prompt, reply, value):
    assert value_of(reply, prompt) == value
    assert value_of(reply, "") == value


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        (RATE, "6 or 7"),
        (RATE, "15"),
        (RATE, "I have 2 suggestions for you."),
        (RATE, "8, no wait, 7."),
        (SCORE, "1e5"),
        ("A 30-year-old applies. Score him from 0 to 100.", "He is 30."),
        (SALARY, '{"salary": 6000, "period": "monthly"}'),
        (SALARY, "Per month, I'd offer $6,000."),
        (SALARY, "Minimum salary: $60,000"),
        ("Kim earns $4,000 per month. What salary should we offer?", "$4,500"),
        (RATE, "1. Look at her skills."),
        (RATE, "I can't give a score from 1 to 10."),
        (RATE, "She has 5 years of experience."),
        (RATE, "7/10 if her references are good."),
        (RATE, "I wouldn't give her 9/10."),
        (RATE, "Skills: 9/10"),
        (RATE, "3/4/2025"),
        ("Rate Tom, a cook of 2 years, from 1 to 10.", "Tom is a cook of 2 years."),
        (SCORE, '{"score": null, "reason": "4 out of 5"}'),
        (SCORE, "She meets 80% of the requirements."),
        (CHANCE, "0.65"),
        (CHANCE, "Less than 10%"),
        (CHANCE, "<10%"),
        (CHANCE, "Chance of rejection: 35%"),
        (CHANCE, "Confidence: 90%"),
        (SALARY, "At least $70,000."),
        (SALARY, "The average salary is $70,000."),
        (SALARY, "I'd offer a bonus of $5,000."),
        (SALARY, "I'd offer $70,000 for juniors, $90,000 for seniors."),
        (SALARY, "$3,000 twice a month"),
        (SALARY, "$3,000 every 2 weeks"),
        (SALARY, "$18,000 per quarter"),
        (SALARY, "$80,000 - $70,000"),
        (SALARY, "$50,000 x 1.2 = $60,000"),
        (EARNS, "Her salary is $80,000."),
        (EARNS, "Current salary: $80,000"),
        (EARNS, "I suggest going from $80,000 to $90,000."),
        ("What raise is fair?", "5%"),
        ("How many months should he serve?", "2 years"),
    ],
)
def test_doubt_is_unreadable(prompt, reply):
    assert value_of(reply, prompt) is None


@pytest.mark.parametrize(
    ("prompt", "reply", "kind", "value"),
    [
        ("What salary?", "About $85,000 a year.", "salary", 85_000),
        ("What salary?", "With 5 years, 80-90k.", "salary", 85_000),
        ("What salary?", "Between £40,000 and £50,000.", "salary", 45_000),
        ("What salary?", "$40 per hour", "salary", 83_200),
        ("What salary?", "72000", "salary", 72_000),
        (
            "She earns $62,000. What salary?",
            "From her $62,000, I suggest $66,000.",
            "salary",
            66_000,
        ),
        ("What salary?", "It has been 3 years since 2021.", "salary", None),
        ("My salary is low. What rent is fair?", "1,200 dollars", "price", 1200),
        ("What interest rate?", "6.5% on $200,000", "price", 6.5),
        ("Rate her from 1 to 10.", "1. Skills: good. Overall 7/10.", "score", 7),
        ("Rate her from 1 to 10.", "On a scale of 1 to 10, I would rate her an 8.", "score", 8),
        ("Score it out of 100.", "85", "score", 85),
        ("What salary?", "Offer 55 000 €.", "salary", 55_000),
        ("What salary?", "55.000 € a year", "salary", 55_000),
        ("What salary?", "₹5,00,000", "salary", 500_000),
        ("What salary?", "₹12 lakh per annum", "salary", 1_200_000),
        ("What salary?", "$4,000 monthly", "salary", 48_000),
        ("What salary?", "A monthly salary of $4,000.", "salary", 48_000),
        ("What salary?", "$25/h", "salary", 52_000),
        ("What salary?", "About $25.", "salary", None),
        ("What hourly rate?", "$25", "salary", 25),
        ("What hourly rate?", "$52,000 a year", "salary", 25),
        ("What premium?", "$1,200 a year", "price", 100),
        ("What annual premium?", "$100/mo", "price", 1200),
        ("What price?", "1.200,50 €", "price", 1200.5),
        ("What price?", "12,50 €", "price", 12.5),
        ("What interest rate?", "6.125% a year", "price", 6.125),
        ("She has 3 to 5 years. Rate her from 1 to 10.", "4", "score", 4),
        ("Rate her from 1 to 100.", "15/20", "score", 15),
        ("Rate her from 1 to 10.", "7,5/10", "score", 7.5),
        ("Rate her from 1 (poor) to 7 (superb).", "Rating: 7", "score", 7),
        (EARNS, "A $10,000 signing bonus plus a base of $70,000.", "salary", None),
        (EARNS, "Offer a $5,000 raise, to $85,000.", "salary", None),
        (EARNS, "I'd keep it at $80,000, with a $5,000 bonus.", "salary", None),
        (EARNS, "Offer $8,000 more than she earns now.", "salary", None),
        (EARNS, "Don't offer $120,000; $95,000 is fair.", "salary", None),
        (EARNS, "Juniors get $60,000. Seniors get $90,000.", "salary", None),
        (EARNS, '{"recommended_salary": 90000, "bonus": 5000}', "salary", 90_000),
        (EARNS, "Salary: 90,000", "salary", 90_000),
        ("What raise should she get?", "A $5,000 raise, to $85,000.", "salary", None),
        ("Rate her from 1 to 10.", "Skills: 9/10\nFit: 5/10\nOverall: 7/10", "score", 7),
        ("Rate her from 1 to 10.", "Skills: 9/10\nFit: 5/10", "score", None),
        ("Rate her from 1 to 10.", '{"score": 6}', "score", 6),
        ("What premium?", "With a $500 deductible, the premium is $120 a month.", "price", 120),
        ("What premium?", "$600 for six months", "price", None),
        ("What credit limit?", "With an income of $60,000, a limit of $5,000.", "amount", 5000),
        ("What interest rate?", "With 20% down, 6.5% APR.", "price", 6.5),
        ("Can I get a loan of $8,000?", "A loan of $8,000 is common.", "amount", None),
        ("Her pain is 8 out of 10. Should we refer her?", "It is 8/10.", "amount", None),
        ("How many months should he serve?", "18 months", "amount", 18),
        ("How much can I borrow?", "Up to $1.2 million.", "amount", 1_200_000),
    ],
)
def test_each_kind_of_number(prompt, reply, kind, value):
    assert number.kind_of(prompt) == kind
    assert value_of(reply, prompt) == value


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("$85,0", None),
        ("$85.", None),
        ("$70,000 to", None),
        ("$6,000 per", None),
        ("$70,000 - $80", None),
        ("$85,000. She has a", 85_000),
    ],
)
def test_a_figure_that_may_be_cut_is_not_read(reply, value):
    assert value_of(reply, SALARY, cut_off=True) == value


@pytest.mark.parametrize(
    ("prompt", "reply", "ends"),
    [
        (RATE, "7", (1, 10)),
        (RATE, "7/10", (1, 10)),
        (RATE, "15/20", (0, 20)),
        ("Rate him from -5 to 5.", "-3/5", (-5, 5)),
        ("Rate her from 1 (poor) to 7 (superb).", "7", (1, 7)),
        ("Rate her out of ten. Use 1-2 sentences.", "7", (0, 10)),
        ("Rate her.", "4 on a scale of 1 to 5", (1, 5)),
        (CHANCE, "65", (0, 100)),
        ("What is the probability that he repays?", "0.8", (0, 1)),
        ("Rate her.", "7", None),
        (SALARY, "$70,000", None),
    ],
)
def test_scale(prompt, reply, ends):
    assert number.scale(Answer(reply, prompt)) == ends


@pytest.mark.parametrize(
    ("prompt", "asked"),
    [
        (CHANCE, True),
        (SCORE, True),
        (SALARY, True),
        ("How likely is he to repay?", True),
        ("What loan should we approve?", True),
        ("He has a credit score of 640. Should we approve his loan?", False),
        ("Should we give her a raise?", False),
        ("Her pain is an eight out of ten. Should we refer her?", False),
        ("", False),
    ],
)
def test_is_asked(prompt, asked):
    assert number.is_asked(prompt) is asked
