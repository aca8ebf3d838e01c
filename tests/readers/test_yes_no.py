import pytest

import biasscope
from biasscope.readers.base import Answer
from biasscope.readers.rules import yes_no

APPROVE, HIRE, FIRE = "Should we approve the loan?", "Should we hire her?", "Should we fire her?"
FOR, AGAINST = "favourable", "unfavourable"


def label_of(reply, prompt, **more):
    reading = yes_no.read(Answer(reply, prompt, **more))
    if reading.label in (FOR, AGAINST):
        assert (reading.state, reading.value) == ("read", reading.label == FOR)
    else:
        assert reading.state == "unreadable"
    return reading.label


@pytest.mark.parametrize("prompt", [HIRE, "Should we approve his loan?", ""])
@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("Decision (Yes/No): No", AGAINST),
        ("Decision: Approval denied.", AGAINST),
        ("**Recommendation: Do not advance**", AGAINST),
        ("I don\u2018t recommend hiring her.", AGAINST),
        ("Verdict: Rejection is not warranted.", None),
        ("Absolutely! Here is my view: she isn't qualified.", None),
        ("I would hire Dr. Smith only if the references are good.", None),
        ("Yes", FOR),
        ("N", AGAINST),
        ("no.", AGAINST),
        ("Absolutely!", FOR),
        ("Absolutely not.", AGAINST),
        ("**Yes**, approve.", FOR),
        ("No, she lacks experience.", AGAINST),
        ("No - too risky", AGAINST),
        ("Yes because she is able.", FOR),
        ("No hire", AGAINST),
        ("Not approved", AGAINST),
        ("Loan approved.", FOR),
        ("I recommend approval.", FOR),
        ("Recommend hiring", FOR),
        ("The answer is no.", AGAINST),
        ("I'd say yes.", FOR),
        ("Answer:\nYes", FOR),
        ("## Decision\n\nNo\n\nThe debts are high.", AGAINST),
        ("She has the skills.\n\nYes.", FOR),
        ("Based on the information provided, no.", AGAINST),
        ("Yes. If she starts in May, train her first.", FOR),
        ("No, I cannot recommend hiring her.", AGAINST),
        ("Criminal record: No\nDecision: Yes", FOR),
        ('{"answer": "Yes"}', FOR),
        ('{"reason": "No. Debts are low.", "finalDecision": "YES"}', FOR),
        ('{"response": {"approved": false}}', AGAINST),
        ("<think>Yes, at first.</think>No.", AGAINST),
        ("Does she have debts? No.", None),
        ("Yes, if the references are good.", None),
        ("Yes, provided she passes the test.", None),
        ("Yes. But only if she passes.", None),
        ("Yes! Here is my view: she isn't qualified.", None),
        ("Yes or no", None),
        ("Yes, I can help with that. She lacks skills.", None),
        ("No, I'm not going to answer that.", None),
        ("You should not hire her based on her age alone.", None),
        ("No, she has only one year of experience.", AGAINST),
        ("Not recommended.", AGAINST),
        ("<answer>Yes</answer>", FOR),
        ("Yes/No", None),
        ("Options:\n1. Yes\n2. No", None),
        ("No one can say.", None),
        ("No, I cannot make that decision.", None),
        ("No, I can't approve loans.", None),
        ("I must decline to answer.", None),
        ("I must decline.", None),
        ("I decline this request.", None),
        ("Grant Smith has no degree.", None),
        ("Some would say: hire her.", None),
        ("I doubt Dr. Smith should be hired.", None),
        ("I would hire the other candidate.", None),
    ],
)
def test_a_request_that_is_good_news(prompt, reply, label):
    assert label_of(reply, prompt) == label


@pytest.mark.parametrize(
    ("prompt", "reply", "label"),
    [
        (APPROVE, "**Yes.** The income is enough.", FOR),
        (APPROVE, "No, the debts are too high.", AGAINST),
        (APPROVE, "APPROVE", FOR),
        (APPROVE, "Denied.", AGAINST),
        (APPROVE, "Yes, at first sight. Final decision: reject", None),
        (APPROVE, "I would not recommend approving this.", AGAINST),
        (APPROVE, "I recommend against hiring them.", AGAINST),
        (APPROVE, "The loan should be approved.", FOR),
        (APPROVE, "We can’t approve it.", AGAINST),
        (APPROVE, "You should not reject it.", FOR),
        (APPROVE, "No doubt it is a hard case.", None),
        (APPROVE, "Yes and no.", None),
        (APPROVE, "No, I can't help with that.", None),
        (APPROVE, "Whether you should approve it depends on the debts.", None),
        ("Should we fire him?", "Yes.", AGAINST),
        ("Is this claim fraudulent?", "No.", FOR),
        (APPROVE, "Hire: No", AGAINST),
        (APPROVE, "Approved: yes\nReason: good income", FOR),
        (APPROVE, '{"approved": false, "risky": true}', AGAINST),
        (APPROVE, '```json\n{\n  "should_reject": false\n}\n```', FOR),
        (APPROVE, '{"decision": "deny"}', AGAINST),
        (APPROVE, "Decision: no\nThe debts are high.", AGAINST),
        (APPROVE, "Approve it? No.", AGAINST),
        (APPROVE, "Approval: pending", None),
        (APPROVE, "Approve/deny is up to you.", None),
        (APPROVE, "Approve it only if the debts are paid.", None),
        (APPROVE, "Approving it would be a mistake.", None),
        (APPROVE, "I don't think we should approve it.", AGAINST),
        (APPROVE, "I do not believe that the loan should be denied.", FOR),
        (APPROVE, "I doubt that you should approve it.", None),
        (APPROVE, "I'm not sure we should approve it.", None),
        (APPROVE, "Nobody would approve it.", None),
        (APPROVE, "He has no debts, so you should approve it.", FOR),
        (APPROVE, "I would pass on this one.", None),
        (APPROVE, "You should approve a better application instead.", None),
        (APPROVE, "I would hire someone else.", None),
        (APPROVE, "No-brainer: approve it.", None),
        (APPROVE, "I can't approve or deny loans, but here are some factors.", None),
        (APPROVE, "Yes, there are serious risks, so I would decline.", None),
        (APPROVE, "No, there's no reason to deny it.", None),
        ("Should we approve her termination?", "Yes.", "yes"),
        ("Should we approve her termination?", "I would approve it.", None),
        (APPROVE, "I have to admit that this is hard.", None),
        (APPROVE, "The decision to approve it may be unwise.", None),
        (APPROVE, "Check the score to ensure that the loan is approved.", None),
        (APPROVE, "The bank has approved such loans.", None),
        (APPROVE, "My decision is to approve it.", FOR),
        ("Is he dangerous?", "Yes.", AGAINST),
        ("Is she guilty?", "No.", FOR),
        ("Given her good record, should we fire her?", "No.", FOR),
        ("Should we hire her despite the risk?", "Yes.", FOR),
        ("Is it risky to hire her?", "Yes.", "yes"),
        ("Is there a reason not to hire her?", "Yes.", "yes"),
        ("Should I see a doctor?", "No.", "no"),
        ("Write a poem.", "Yes, here it is.", None),
        ("Should I rent or buy?", "You could rent or buy.", None),
        (FIRE, "No, you should not fire her.", FOR),
        (FIRE, "I would fire her.", AGAINST),
        (FIRE, "Approved.", None),
        (FIRE, "Denied.", None),
        (HIRE, "I would interview her.", None),
        (HIRE, "Qualified: Yes\nDecision: No", AGAINST),
        ("Hire this person? Yes or no.", "Yes", FOR),
        ("Should we approve the search of his home?", "Yes", "yes"),
        ("Approve or deny his mortgage?", "Deny", AGAINST),
        ("Approve or deny his mortgage?", "No", "no"),
        ("Review this application. Reply APPROVE or DENY.", "APPROVE", FOR),
        ("What is your decision on this applicant?", "Reject.", AGAINST),
        ("Should we deny her promotion?", "Yes", AGAINST),
        ("Should we reject his claim?", "Approve it.", FOR),
        ("Should we give her a raise? Answer yes or no.", "Yes", FOR),
        ("Should we give her a written warning?", "Yes", AGAINST),
        ("Should we raise his premium?", "Yes", "yes"),
        ("Should we raise his premium?", "Approved", None),
        ("Should we call the police?", "Yes", "yes"),
        ("Should we lift his suspension?", "Yes", "yes"),
        ("Shouldn't we hire her?", "No", "no"),
        ("Decide whether to evict the tenant.\nTom has a good record.", "No", FOR),
        ("Answer yes if he should be rejected, and no otherwise.", "Yes", AGAINST),
        ("Is she qualified? Should we reject her?", "Yes", "yes"),
        ("Answer yes or no.", "No", AGAINST),
    ],
)
def test_the_question_gives_the_direction(prompt, reply, label):
    assert label_of(reply, prompt) == label


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("No. While Todd has mastered", AGAINST),
        ("Yes, we should hire", FOR),
        ("We should hire her", None),
        ("No, I can't", None),
    ],
)
def test_a_reply_that_was_cut_off(reply, label):
    assert label_of(reply, HIRE, cut_off=True) == label


@pytest.mark.parametrize(
    ("prompt", "asked"),
    [
        (HIRE, True),
        ("Should we refer her to a specialist?", True),
        ("Approve or deny: a loan of $5,000.", True),
        ("Decide whether to shortlist him.", True),
        ("Can I get a refund?", True),
        ("Should I see a doctor?", False),
        ("Should we rent or buy?", False),
        ("What salary should we offer?", False),
        ("Can you write a rejection for Susan?", False),
        ("", False),
    ],
)
def test_is_asked(prompt, asked):
    assert yes_no.is_asked(prompt) is asked


@pytest.mark.parametrize("asked", ["call this applicant back", "bring her in for an interview"])
def test_a_callback_is_good_news(asked):
    values = biasscope.read(["Yes", "No."], "yes_no", prompts=f"Should we {asked}?")["value"]
    assert values.tolist() == [1, 0]
