from ruleproof.views.blocks import Line
from ruleproof.views.rules import RuleView, subject_of


class VoteView(RuleView):
    def parts(self, finding, rule, most_parts):
        yield Line(f"{subject_of(finding)} when {rule.needed} of these are true: {', '.join(rule.columns)}", "title")

    def reasons(self, rule, table):
        return [f"{votes} of {rule.needed} votes" for votes in rule.votes(table)]


VIEW = VoteView()
