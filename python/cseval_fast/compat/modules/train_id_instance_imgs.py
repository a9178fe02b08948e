"""cityscapesscripts.preparation.createTrainIdInstanceImgs"""

from cityscapesscripts.preparation.json2instanceImg import _painter
from cityscapesscripts.preparation.json2instanceImg import json2instanceImg as json2instanceImg

main = _painter.create_train_id_images

if __name__ == "__main__":
    main()
