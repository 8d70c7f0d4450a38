from ruleproof.model.classes import Family, RuleClass
from votes.rule import Vote


class Votes(Family):
    name = "vote"
    forms = (Vote,)
    has_syntax = True
    one_term = True

    def classes(self):
        yield RuleClass("vote", self)
