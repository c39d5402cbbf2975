"""What a request carries of the conversation so far. The order here is the order of the keys, from F2."""

from agent.policies import evidence, keep_all, stub, summary, window

POLICIES = {
    policy.name: policy
    for policy in (keep_all.POLICY, window.POLICY, stub.POLICY, summary.POLICY, evidence.POLICY)
}
