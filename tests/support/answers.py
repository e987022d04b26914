"""What a policy answers, in a form that two versions or two servers can be compared by."""


def answers(api, policy, findings, **fields):
    """The assessment of each set of findings. Every one must be accepted."""
    items = [{"findings": found} for found in findings]
    replies = api.post("/v1/evaluate/batch", {"policy": policy, "items": items, **fields})["items"]
    assert {reply["status"] for reply in replies} == {200}, replies
    return replies
