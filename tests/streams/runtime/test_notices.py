from aspectstream.runtime.notices import Notices


def test_ids_that_moved_in_a_former_topic_are_forgotten():
    notices = Notices()
    notices.scattered("listings", epoch=0)
    notices.forget_before("listings", 0)
    notices.forget_before("labels", 1)
    assert len(notices.current()) == 1
    notices.forget_before("listings", 1)
    assert notices.current() == []
    notices.scattered("listings", epoch=1)
    notices.scattered("listings", epoch=0)
    notices.forget_before("listings", 1)
    assert len(notices.current()) == 1
