from pitchwire_corners import Corners

from pitchwire.testing import check_processor


def test_corners_keep_the_promises():
    check_processor(Corners)
