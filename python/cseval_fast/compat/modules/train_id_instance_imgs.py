"""cityscapesscripts.preparation.createTrainIdInstanceImgs"""

from cseval_fast.compat import namespace, preparing
from cseval_fast.compat.names import PREPARATION

json2instanceImg = namespace.imported(
    globals(), "json2instanceImg", f"{PREPARATION}.json2instanceImg"
)


def main() -> None:
    painter = preparing.Painter(json2instanceImg.__globals__, has_instances=True)
    painter.create_train_id_images(namespace.dataset_folder(globals()))


if namespace.should_call_main(globals()):
    main()
