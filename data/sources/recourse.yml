modelnet10:
  title: ModelNet10 meshes
  files: ["modelnet10/*.zip", "modelnet10/*.tar.xz", "modelnet10/**/*.off"]
  size: about 470 MB
  address: https://3dvision.princeton.edu/projects/2014/3DShapeNets/ModelNet10.zip
  downloads:
    modelnet10/ModelNet10.zip: https://3dvision.princeton.edu/projects/2014/3DShapeNets/ModelNet10.zip
  download_sha256:
    modelnet10/ModelNet10.zip: 9d8679435fc07d1d26f13009878db164a7aa8ea5e7ea3c8880e42794b7307d51
  terms: Academic research only
  credit: >-
    Wu et al. (2015); labelled by Mechanical Turk workers; copy from github.com/DilumFernando/Test
  reduction: The 1,839 meshes of objects/modelnet10.txt, unchanged, mostly under 5,000 faces
  reader: refold.datasets.recourse.shapes:modelnet_content
  content: 16a2c892cf51549fa5cbb5134e7f12c8a5fb9e794011d2a7716c26eee7d65816
  sha256: a756b3734dc175df54e31b33966252f1ca128e59da9061e261b0cf18350f6ebb
shapenet:
  title: ShapeNet meshes
  files: ["shapenet/*/*/**/*.obj"]
  size: several GB
  address: https://huggingface.co/datasets/ShapeNet/ShapeNetCore (needs an approved account)
  terms: ShapeNet's terms of use, accepted on application
  credit: Chang et al. (2015)
speech_commands:
  title: Speech Commands v0.02
  files: ["speech_commands/*.tar.gz", "speech_commands/**/*.wav", "speech_commands/**/*.ogg"]
  size: about 2.4 GB
  address: https://storage.googleapis.com/download.tensorflow.org/data/speech_commands_v0.02.tar.gz
  downloads:
    speech_commands/speech_commands_v0.02.tar.gz: https://storage.googleapis.com/download.tensorflow.org/data/speech_commands_v0.02.tar.gz
  download_sha256:
    speech_commands/speech_commands_v0.02.tar.gz: af14739ee7dc311471de98f5f9d2c9191b18aedfe957f4a6ff791c709868ff58
  terms: CC BY 4.0
  credit: >-
    Warden (2018); recorded by volunteers and checked by crowd workers; copy from four GitHub
    repositories (thegtagamer/PICO-tinyML-benchmark, hamzaehsan97/Speech_Recognition_CNN,
    GalMarcovich/ex4-ml, chaeyoung-lee/wids_tutorial)
  reduction: The 3,000 clips of objects/speech_commands.txt, from v0.01 and v0.02, re-encoded as Opus
  lossy: true
  reader: refold.datasets.recourse.speech:content
  content: 8d61c4d24b27901f0d92890d924781d3cd63ccf83fa1de59da9ca52f89954a66
  sha256: 07f7812bc2ef74eb394e134dc9c3b1611332f8fd9f9a35b9e9785805eaf7b818
ham10000_images:
  title: HAM10000 dermatoscopic images, in two archives
  files: ["ham10000/HAM10000_images*.zip", "ham10000/**/*.jpg"]
  size: about 2.8 GB
  address: &ham https://doi.org/10.7910/DVN/DBW86T
  downloads:
    ham10000/HAM10000_images_part_1.zip: https://dataverse.harvard.edu/api/access/datafile/3172585
    ham10000/HAM10000_images_part_2.zip: https://dataverse.harvard.edu/api/access/datafile/3172584
  terms: &ham_terms CC BY-NC 4.0, as commonly stated
  credit: &ham_credit >-
    Tschandl, Rosendahl and Kittler (2018); diagnosed by pathologists and dermatologists;
    copy from github.com/mmalek06/bounding-box-detection-ham1000
  reduction: The 2,584 images of objects/ham10000.txt, reduced to 128 x 96 pixels
  lossy: true
  reader: refold.datasets.recourse.photographs:skin_content
  content: 9770850ff1f2c785f1b3992cc85111ca806e313e104ca611f5003401beada780
  sha256: d067aebfaf3bcef2452d9cbc2d58f61c04ae1a7f58a3d76333349d72962e9bf1
ham10000_metadata:
  title: HAM10000 metadata
  files: ["ham10000/HAM10000_metadata*"]
  size: under 1 MB
  address: *ham
  downloads:
    ham10000/HAM10000_metadata.tab: https://dataverse.harvard.edu/api/access/datafile/4338392
  terms: *ham_terms
  credit: *ham_credit
  reduction: The rows of those images
  reader: refold.datasets.recourse.photographs:metadata_content
  content: 51f89cdf6482d9bee2764b62e3c51a4151c7436ef2d96a3f229d88adc924b144
  sha256: b62c34fec8bb860233390f085b1f4bdfe9962d06f23aef0a26d2c9c893f2ebdb
