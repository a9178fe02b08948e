"""cityscapesscripts.preparation.createTrainIdLabelImgs"""

from cityscapesscripts.preparation.json2labelImg import _painter
from cityscapesscripts.preparation.json2labelImg import json2labelImg as json2labelImg

main = _painter.create_train_id_images

if __name__ == "__main__":
    main()
