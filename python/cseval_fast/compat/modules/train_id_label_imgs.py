"""cityscapesscripts.preparation.createTrainIdLabelImgs"""

from cseval_fast.compat import namespace, preparing
from cseval_fast.compat.names import PREPARATION

json2labelImg = namespace.imported(globals(), "json2labelImg", f"{PREPARATION}.json2labelImg")


def main() -> None:
    painter = preparing.Painter(json2labelImg.__globals__, has_instances=False)
    painter.create_train_id_images(namespace.dataset_folder(globals()))


if namespace.should_call_main(globals()):
    main()
