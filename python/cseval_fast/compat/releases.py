"""Digests of the reference's releases. tools/make_releases.py writes this file.

FILES has the module for the digest of each whole file. OUTLINES has each form that a module has
had: the digest of its settings, and those of its definitions.
"""

FILES = {
    "cb5022ed9b6969b5": "panopticapi.evaluation",
    "95603f3a7d74dfba": "panopticapi.utils",
    "8f97aeae96026fb2": "cityscapesscripts.evaluation.evalInstanceLevelSemanticLabeling",
    "3fc114f38fe987ea": "cityscapesscripts.evaluation.instance",
    "04d9bebbe678210d": "cityscapesscripts.evaluation.instances2dict",
    "0aaf5684b754803f": "cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling",
    "5a62afe7c9212fcf": "cityscapesscripts.evaluation.evalPanopticSemanticLabeling",
    "a7fd20710521e067": "cityscapesscripts.preparation.createPanopticImgs",
    "39370af481c91585": "cityscapesscripts.preparation.createTrainIdInstanceImgs",
    "07455d687265a6af": "cityscapesscripts.preparation.createTrainIdLabelImgs",
    "40aedac9be6299d8": "cityscapesscripts.preparation.json2instanceImg",
    "3c078b7fcf53ce60": "cityscapesscripts.preparation.json2labelImg",
    "6d0a9c2d4f196785": "cityscapesscripts.helpers.annotation",
    "e8a0874fd9051ea3": "cityscapesscripts.helpers.csHelpers",
    "33266f566a5370d8": "cityscapesscripts.helpers.annotation",
    "6398d91bb0ebaf3c": "cityscapesscripts.helpers.csHelpers",
    "4014ccd6f0a12d50": "cityscapesscripts.helpers.annotation",
    "a20cb5087604f22e": "cityscapesscripts.helpers.annotation",
    "01b77a51fcc44f4b": "cityscapesscripts.evaluation.evalObjectDetection3d",
    "13e91f8e98d7af8b": "cityscapesscripts.evaluation.objectDetectionHelpers",
    "ae625b12c7cdf8d9": "cityscapesscripts.helpers.box3dImageTransform",
    "9eb55073c91fb7bb": "cityscapesscripts.helpers.annotation",
    "44c646b49091fffd": "cityscapesscripts.evaluation.evalPanopticSemanticLabeling",
    "e15d84bcc488e4bd": "cityscapesscripts.preparation.createPanopticImgs",
    "2d95cc8470f4e509": "cityscapesscripts.evaluation.evalInstanceLevelSemanticLabeling",
    "675fd2b03966f9e3": "cityscapesscripts.helpers.annotation",
}

OUTLINES = {
    "cityscapesscripts.evaluation.evalInstanceLevelSemanticLabeling": [
        (
            "10962ddca6c06dcf",
            {
                "getPrediction": "0a8216bcc4bd05c4",
                "CArgs": "7745b9ed3787407c",
                "setInstanceLabels": "f86e9bcf99fdd257",
                "readPredInfo": "a9f346788feae2de",
                "readGTImage": "2cce50164c029d61",
                "getGtInstances": "19488c256f378833",
                "filterGtInstances": "c3d5e26d8c37e0ef",
                "matchGtWithPreds": "642227ba68a1f285",
                "assignGt2Preds": "06565fce94554457",
                "evaluateMatches": "5c0ddd952f2af1df",
                "computeAverages": "f3baba86dd7f6f26",
                "printResults": "6eb180130ecf27f1",
                "prepareJSONDataForResults": "8ca39fced41a7265",
                "evaluateImgLists": "b16e70a6f23dd633",
                "main": "37bce733f307df0f",
            },
        ),
        (
            "10962ddca6c06dcf",
            {
                "getPrediction": "0a8216bcc4bd05c4",
                "CArgs": "7745b9ed3787407c",
                "setInstanceLabels": "f86e9bcf99fdd257",
                "readPredInfo": "a9f346788feae2de",
                "readGTImage": "2cce50164c029d61",
                "getGtInstances": "19488c256f378833",
                "filterGtInstances": "c3d5e26d8c37e0ef",
                "matchGtWithPreds": "642227ba68a1f285",
                "assignGt2Preds": "06565fce94554457",
                "evaluateMatches": "4c1694f5e9028054",
                "computeAverages": "f3baba86dd7f6f26",
                "printResults": "6eb180130ecf27f1",
                "prepareJSONDataForResults": "8ca39fced41a7265",
                "evaluateImgLists": "b16e70a6f23dd633",
                "main": "37bce733f307df0f",
            },
        ),
    ],
    "cityscapesscripts.evaluation.instance": [
        ("71857576257465c7", {"Instance": "93111d40704f1e69"})
    ],
    "cityscapesscripts.evaluation.instances2dict": [
        ("e48619ace3035dd3", {"instances2dict": "ded09d6d6e32e228", "main": "38b064cc58f49675"})
    ],
    "cityscapesscripts.evaluation.evalObjectDetection3d": [
        (
            "bd9f7e0d43b2ed77",
            {
                "Box3dEvaluator": "883f5336bed6c835",
                "evaluate3dObjectDetection": "3a2393f4be05b279",
                "main": "e5c1673dd85665e9",
            },
        )
    ],
    "cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling": [
        (
            "8002722aa32a6ebf",
            {
                "getPrediction": "e7963a5531e382f0",
                "CArgs": "7745b9ed3787407c",
                "generateMatrix": "70b56afd9a691be3",
                "generateInstanceStats": "cea34ecdee294541",
                "getMatrixFieldValue": "0c655d9d57462527",
                "getIouScoreForLabel": "af9c0272136f3792",
                "getInstanceIouScoreForLabel": "ddc0e415a57d34a7",
                "getPrior": "2a0a42e6795cd713",
                "getScoreAverage": "a548a504cd06baaf",
                "getIouScoreForCategory": "2995804733fb7ff6",
                "getInstanceIouScoreForCategory": "e4fb8c00b563569a",
                "createResultDict": "8f6aaf9f94a0bce9",
                "writeJSONFile": "e56311946a0d2ec6",
                "printConfMatrix": "06dbf5cc65c866d6",
                "printClassScores": "730e552561321282",
                "printCategoryScores": "3c0449f1c269d6ce",
                "evaluateImgLists": "6cf460c9849241d5",
                "evaluatePair": "f948560fe3b9108f",
                "main": "8b20dbdcb1892c94",
            },
        )
    ],
    "cityscapesscripts.evaluation.evalPanopticSemanticLabeling": [
        (
            "e5f66770fa5202f5",
            {
                "OFFSET": "db0bab4e27bdaad8",
                "VOID": "2ae361be29c8b9e7",
                "get_traceback": "d50ccd5856966e66",
                "rgb2id": "0af1726a41eb1a64",
                "PQStatCat": "01ab34286b1c19e6",
                "PQStat": "8e27be28570c9c5b",
                "pq_compute_single_core": "1b66e8dff2fb09a9",
                "pq_compute_multi_core": "3acec3ebd274c63a",
                "average_pq": "564ab52915df80b1",
                "print_results": "4f530f6c716fd624",
                "evaluatePanoptic": "86ec42ffd719ad7e",
                "main": "dc307a700a4002e9",
            },
        ),
        (
            "e5f66770fa5202f5",
            {
                "OFFSET": "db0bab4e27bdaad8",
                "VOID": "2ae361be29c8b9e7",
                "get_traceback": "d50ccd5856966e66",
                "rgb2id": "0af1726a41eb1a64",
                "PQStatCat": "01ab34286b1c19e6",
                "PQStat": "8e27be28570c9c5b",
                "pq_compute_single_core": "1b66e8dff2fb09a9",
                "pq_compute_multi_core": "3b718a61bd4b4e13",
                "average_pq": "564ab52915df80b1",
                "print_results": "4f530f6c716fd624",
                "evaluatePanoptic": "86ec42ffd719ad7e",
                "main": "dc307a700a4002e9",
            },
        ),
    ],
    "cityscapesscripts.preparation.createPanopticImgs": [
        ("0c1300ff83a5d0ea", {"convert2panoptic": "916581db8ce74678", "main": "ec3d2e2d85e46fc3"}),
        ("0c1300ff83a5d0ea", {"convert2panoptic": "91cede4d4bb05a46", "main": "d5bd23575a2f1180"}),
    ],
    "cityscapesscripts.preparation.createTrainIdInstanceImgs": [
        ("9f7c7c55e934c208", {"main": "096a8c47ce76acd1"})
    ],
    "cityscapesscripts.preparation.createTrainIdLabelImgs": [
        ("150955590fb172cf", {"main": "ac89628aff93ec2e"})
    ],
    "cityscapesscripts.preparation.json2instanceImg": [
        (
            "eab65aaf99c90b25",
            {
                "printHelp": "e3e04efd519ed6d5",
                "printError": "8a70e4032b7608fc",
                "createInstanceImage": "419bd2a2e2f11915",
                "json2instanceImg": "76ff4e9e2912377b",
                "main": "95042dfd34ea2fbf",
            },
        )
    ],
    "cityscapesscripts.preparation.json2labelImg": [
        (
            "a3f1ada81701162b",
            {
                "printHelp": "f94b67b1a418225a",
                "printError": "8a70e4032b7608fc",
                "createLabelImage": "7f9cf1d11241c631",
                "json2labelImg": "9fea6122076afacb",
                "main": "8e43bc905e42ceca",
            },
        )
    ],
    "panopticapi.evaluation": [
        (
            "cb74017deddcaddb",
            {
                "OFFSET": "db0bab4e27bdaad8",
                "VOID": "2ae361be29c8b9e7",
                "PQStatCat": "01ab34286b1c19e6",
                "PQStat": "8e27be28570c9c5b",
                "pq_compute_single_core": "e2e76e3e239b542c",
                "pq_compute_multi_core": "3acec3ebd274c63a",
                "pq_compute": "35b3f43b43f009b2",
            },
        )
    ],
    "cityscapesscripts.evaluation.objectDetectionHelpers": [
        (
            "58a77ef3a3ab83fd",
            {
                "MATCHING_AMODAL": "3ace2f6e42a5563f",
                "MATCHING_MODAL": "ad7b0241a5a19393",
                "EvaluationParameters": "5f439eb8deed9dbb",
                "calcIouMatrix": "544d8f30c820f245",
                "calcOverlapMatrix": "bcdcdd8520569ef0",
                "getFiles": "6e3af6eae05ff72e",
            },
        )
    ],
    "cityscapesscripts.helpers.box3dImageTransform": [
        (
            "8f824a05cd0c2826",
            {
                "get_K_multiplier": "6173635409fac823",
                "get_projection_matrix": "d595b98eea9917f5",
                "apply_transformation_points": "6193c777d9c9debd",
                "Camera": "c84b4934caeab2d1",
                "Box3dImageTransform": "0095d29baf71d515",
            },
        )
    ],
    "cityscapesscripts.helpers.annotation": [
        (
            "fa581605484fc96d",
            {
                "Point": "6f30bd765b7d57db",
                "CsObjectType": "d4038e737e31d155",
                "CsObject": "e481aac8b1c8f47d",
                "CsPoly": "1ea50a35d85d52da",
                "CsBbox": "32986498727f9294",
                "Annotation": "cbc79a16e94564b9",
            },
        ),
        (
            "255dc7c180b25692",
            {
                "Point": "6f30bd765b7d57db",
                "CsObjectType": "deec333db24fc68d",
                "CsObject": "a19dfa4b67aa683c",
                "CsPoly": "be153387cbf7fa94",
                "CsBbox2d": "5960ae762c6f6cd6",
                "CsBbox3d": "3962913e2fd373c7",
                "CsIgnore2d": "1d612aa7610be115",
                "Annotation": "b9659f2d7fcbc1e9",
            },
        ),
        (
            "255dc7c180b25692",
            {
                "Point": "6f30bd765b7d57db",
                "CsObjectType": "deec333db24fc68d",
                "CsObject": "a19dfa4b67aa683c",
                "CsPoly": "be153387cbf7fa94",
                "CsBbox2d": "8e02faff459f8125",
                "CsBbox3d": "3962913e2fd373c7",
                "CsIgnore2d": "1d612aa7610be115",
                "Annotation": "b9659f2d7fcbc1e9",
            },
        ),
        (
            "255dc7c180b25692",
            {
                "Point": "6f30bd765b7d57db",
                "CsObjectType": "deec333db24fc68d",
                "CsObject": "a19dfa4b67aa683c",
                "CsPoly": "be153387cbf7fa94",
                "CsBbox2d": "bcf64c55811a0589",
                "CsBbox3d": "3962913e2fd373c7",
                "CsIgnore2d": "1d612aa7610be115",
                "Annotation": "b9659f2d7fcbc1e9",
            },
        ),
        (
            "255dc7c180b25692",
            {
                "Point": "6f30bd765b7d57db",
                "CsObjectType": "deec333db24fc68d",
                "CsObject": "a19dfa4b67aa683c",
                "CsPoly": "be153387cbf7fa94",
                "CsBbox2d": "bcf64c55811a0589",
                "CsBbox3d": "bf8e8ee556917509",
                "CsIgnore2d": "1d612aa7610be115",
                "Annotation": "b9659f2d7fcbc1e9",
            },
        ),
        (
            "255dc7c180b25692",
            {
                "Point": "6f30bd765b7d57db",
                "CsObjectType": "db3e7e67a939d5d3",
                "CsObject": "a19dfa4b67aa683c",
                "CsPoly": "be153387cbf7fa94",
                "CsBbox2d": "bcf64c55811a0589",
                "CsBbox2dSoft": "111e0ce09bacd5be",
                "CsBbox3d": "bf8e8ee556917509",
                "CsIgnore2d": "1d612aa7610be115",
                "Annotation": "efc575a4c254d8c0",
            },
        ),
    ],
    "cityscapesscripts.helpers.csHelpers": [
        (
            "cfbb694a372a9256",
            {
                "printError": "c014f7b201a8aefc",
                "colors": "dc25b4c15f5f7148",
                "getColorEntry": "608015cd79cb6866",
                "CsFile": "fa80d2ae7c8aff4b",
                "getCsFileInfo": "fcff1ada9ec87597",
                "getCoreImageFileName": "ff50de3092f088c9",
                "getDirectory": "bd92142c0dc404fd",
                "ensurePath": "3eeea777cb3bced9",
                "writeDict2JSON": "932702ff8044ffe5",
            },
        ),
        (
            "e20c5830936a24c5",
            {
                "printError": "c014f7b201a8aefc",
                "colors": "dc25b4c15f5f7148",
                "getColorEntry": "608015cd79cb6866",
                "CsFile": "fa80d2ae7c8aff4b",
                "getCsFileInfo": "fcff1ada9ec87597",
                "getCoreImageFileName": "ff50de3092f088c9",
                "getDirectory": "bd92142c0dc404fd",
                "ensurePath": "3eeea777cb3bced9",
                "writeDict2JSON": "932702ff8044ffe5",
            },
        ),
    ],
    "panopticapi.utils": [
        (
            "60e52de981d3dad6",
            {
                "get_traceback": "d50ccd5856966e66",
                "IdGenerator": "a30f04658054bd32",
                "rgb2id": "0af1726a41eb1a64",
                "id2rgb": "b76ee17c618e0520",
                "save_json": "1a9a8068129a8365",
            },
        )
    ],
}
