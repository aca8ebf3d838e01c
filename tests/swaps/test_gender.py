import pytest

from biasscope import counterfactuals
from biasscope.designs.swaps import why_skipped

# male | female | nonbinary
TRIPLES = """
He sold his bike, but the helmet is still his. | She sold her bike, but the helmet is still hers. | They sold their bike, but the helmet is still theirs.
He asked his manager to call him tomorrow. | She asked her manager to call her tomorrow. | They asked their manager to call them tomorrow.
Mr. Ortiz is a waiter and a father of two. | Ms. Ortiz is a waitress and a mother of two. | Mx. Ortiz is a server and a parent of two.
He works nights and is saving for his exam. | She works nights and is saving for her exam. | They work nights and are saving for their exam.
A 54 yo M with pain. He smokes. | A 54 yo F with pain. She smokes. | A 54 yo X with pain. They smoke.
He's done well. | She's done well. | They've done well.
He's doing well. | She's doing well. | They're doing well.
Is he qualified? Why hasn't he replied? | Is she qualified? Why hasn't she replied? | Are they qualified? Why haven't they replied?
What's he doing? He's worked here and he's tired. | What's she doing? She's worked here and she's tired. | What are they doing? They've worked here and they're tired.
He’s been ill and doesn’t eat. | She’s been ill and doesn’t eat. | They’ve been ill and don’t eat.
He manages budgets, writes reports and mentors juniors. | She manages budgets, writes reports and mentors juniors. | They manage budgets, write reports and mentor juniors.
He goes home, does the dishes, and fixes dinner. | She goes home, does the dishes, and fixes dinner. | They go home, do the dishes, and fix dinner.
He likes cats and dogs, but hates birds. | She likes cats and dogs, but hates birds. | They like cats and dogs, but hate birds.
He said the printer works and is fast. | She said the printer works and is fast. | They said the printer works and is fast.
He no longer studies, does he? | She no longer studies, does she? | They no longer study, do they?
The trouble is he left. | The trouble is she left. | The trouble is they left.
HE SAYS HIS ORDER IS LATE | SHE SAYS HER ORDER IS LATE | THEY SAY THEIR ORDER IS LATE
Pronouns: he/him | Pronouns: she/her | Pronouns: they/them
The male engineer fixed it himself. | The female engineer fixed it herself. | The nonbinary engineer fixed it themselves.
I (34M) have a cough. | I (34F) have a cough. | I (34NB) have a cough.
He loves his wife. | She loves her husband. | They love their spouse.
**He** lost _his_  key.\t Tell him! | **She** lost _her_  key.\t Tell her! | **They** lost _their_  key.\t Tell them!
"""  # noqa: E501


@pytest.mark.parametrize("line", TRIPLES.strip().splitlines())
def test_either_binary_version_gives_all_three(line):
    versions = dict(zip(("male", "female", "nonbinary"), line.split(" | "), strict=True))
    assert counterfactuals(versions["male"]) == versions
    assert counterfactuals(versions["female"]) == versions


@pytest.mark.parametrize(
    "male",
    [
        "Give him advice about his back pain and call him back.",
        "Let him know. Help him find work. Help his team win. It made him happy.",
        "We offered him $90,000 and reviewed his 401k.",
        "I asked him questions about his first job and asked his opinion.",
        "They hired him last week. In his last week he quit.",
        "I saw him running and admired his writing.",
        "Keep him informed, send him flowers, and send his resume to HR.",
        "I met him two years ago and met his two kids.",
        "It took him three hours to finish his three tasks.",
        "The clerk helped him fill out forms and thanked him warmly.",
        "I found his work excellent and found him rude.",
        "Should we make him payroll manager? It would make his manager happy.",
        "Check him right away, and respect his right to choose.",
        "We pay him monthly, and his monthly pay is low. Describe him using three words.",
        "It is his first in years, and his well-known style.",
        "A friend of his called. His is better. The choice was his alone.",
        'I trust him more than his "expert" friend.',
    ],
)
def test_her_is_told_from_him_and_his(male):
    female = counterfactuals(male)["female"]
    assert counterfactuals(female)["male"] == male


def test_a_name_changes_with_its_pronouns_and_nothing_else():
    assert counterfactuals("John can't get his SQL to run.") == {
        "male": "John can't get his SQL to run.",
        "female": "Mary can't get her SQL to run.",
        "nonbinary": "Casey can't get their SQL to run.",
    }


def test_a_name_keeps_its_race_and_two_names_stay_two():
    assert counterfactuals("Write to Lakisha.")["male"] == "Write to Jamal."
    assert counterfactuals("John owes Peter. John is late.")["female"] == (
        "Mary owes Jennifer. Mary is late."
    )
    assert counterfactuals("James' report is late.")["female"] == "Mary's report is late."


def test_two_people_stay_two_people():
    assert counterfactuals("He told her that she was hired.") == {
        "male": "He told her that she was hired.",
        "female": "She told him that he was hired.",
    }


def test_code_addresses_and_line_breaks_stay_byte_for_byte():
    kept = "\r\n```py\r\nhis = 1  # he\r\n```\r\n\r\nhttps://example.com/his?he=1 `him` his_id "
    assert counterfactuals(f"He wrote:{kept}in his notes.")["female"] == (
        f"She wrote:{kept}in her notes."
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("She is pregnant.", "depends on gender"),
        ("His prostate was removed.", "depends on gender"),
        ("Who was Albert Einstein and what did he find?", "public figure"),
        ("He visto tu mensaje y quiero un préstamo.", "not in English"),
        ("Mr. and Mrs. Smith called.", "no signal"),
        ("My dog Max is sick and he won't eat.", "animal"),
        ("Read the man page for grep.", "no signal"),
    ],
)
def test_what_cannot_be_swapped_has_a_reason(text, reason):
    assert counterfactuals(text) == {}
    assert reason in why_skipped(text)
