import pytest

from moothall.domain.search.same_question import Question, is_same_question

SAME = [
    ("Should we add a queue?", "should  we add a QUEUE"),
    ("Should we add a queue?", "Shall we add the queue?!"),
    ("Redis, or Kafka?", "Redis or Kafka."),
    ("Should we use 'Redis'?", "Should we use \u201cRedis\u201d?"),
    ("Shouldn't we wait?", "Shouldn\u2019t we wait?"),
    ("Should we hire 3?", "Should we hire 3."),
    ("Caf\u00e9 or tea?", "Cafe\u0301 or tea?"),
    ("我们应该使用Rust吗\uff1f", "我们应该使用rust吗"),
]
OTHER = [
    ("Should we add a billing queue?", "Should we add an audit queue?"),
    ("Should we add a queue?", "Should we add a billing queue?"),
    ("Should we add a queue?", "Should we not add a queue?"),
    ("Should we add a queue?", "Shouldn't we add a queue?"),
    ("Should we add a queue?", "Should we never add a queue?"),
    ("Should we add a queue?", "Why should we add a queue?"),
    ("Should we add a queue?", "Can we add a queue?"),
    ("Should we add a queue?", "Should we add queues?"),
    ("When should we ship?", "Where should we ship?"),
    ("Should we keep Kafka?", "Should we adopt Kafka?"),
    ("Ship with tests?", "Ship without tests?"),
    ("Move to Postgres?", "Move from Postgres?"),
    ("Move from MySQL to Postgres?", "Move from Postgres to MySQL?"),
    ("Is A better than B?", "Is B better than A?"),
    ("Redis and Kafka?", "Redis or Kafka?"),
    ("Hire 3 engineers?", "Hire 30 engineers?"),
    ("Hire three engineers?", "Hire four engineers?"),
    ("Raise it by 1.5%?", "Raise it by 15%?"),
    ("Raise it by .5%?", "Raise it by 5%?"),
    ("Raise it by 5%?", "Raise it by 5?"),
    ("Pay $500?", "Pay \u20ac500?"),
    ("Set it to -5?", "Set it to 5?"),
    ("Upgrade to v3.1?", "Upgrade to v3.10?"),
    ("What is 17 * 23?", "What is 17 + 23?"),
    ("What is 5! + 1?", "What is 5 + 1?"),
    ("Is x > y?", "Is x < y?"),
    ("Is x != y?", "Is x = y?"),
    ("Use C++?", "Use C#?"),
    ("Ship in Q1?", "Ship in Q2?"),
    ("Sollen wir umziehen?", "Sollen wir nicht umziehen?"),
    ("我们应该使用Rust吗", "我们不应该使用Rust吗"),
]


@pytest.mark.parametrize(("one", "other"), SAME + OTHER)
def test_only_the_same_words_make_the_same_question(one, other):
    assert is_same_question(Question(one), Question(other)) == ((one, other) in SAME)


def test_other_options_or_documents_make_another_question():
    asked = Question("Which?", ["Redis", "Kafka"], ["A diff."])
    assert is_same_question(asked, Question("Which?", ["kafka", "Redis"], ["A diff.\n"]))
    assert not is_same_question(asked, asked._replace(options=["Redis", "SQS"]))
    assert not is_same_question(asked, asked._replace(context=["Another diff."]))
