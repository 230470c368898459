kth_tips2:
  title: KTH-TIPS2-b, materials under 108 settings
  files: ["kth_tips2/*.tar", "kth_tips2/*.zip", "kth_tips2/**/*.png", "kth_tips2/**/*.jpg"]
  size: a few hundred MB
  address: &kth https://www.csc.kth.se/cvap/databases/kth-tips/kth-tips2-b_col_200x200.tar
  downloads:
    kth_tips2/kth-tips2-b_col_200x200.tar: *kth
  download_sha256:
    kth_tips2/kth-tips2-b_col_200x200.tar: b2f70055f916af92be3761d868fb386944ec4e1473b71ebe39765d69ad358c1f
  terms: Free for research, as commonly stated
  credit: >-
    Mallikarjuna, Fritz, Tavakoli Targhi, Hayman, Caputo and Eklundh;
    copy from github.com/givanildo-lima/rgb-cecp-multidimensional
  reduction: All 4,752 photographs, reduced from 200 px PNG to 112 px JPEG
  lossy: true
  reader: refold.datasets.recourse.multiview:kth_tips2_content
  content: 782400e98aea830052a6d6da96064f7d0ceb48b0716bfd4e65ab5659f993085d
  sha256: 9fc558b582c4851377382898a7a1ee298a0cbb975a44943ce5637f8d794aed20
eth80:
  title: ETH-80, objects from 41 viewpoints
  files: ["eth80/*.tar.gz", "eth80/*.zip", "eth80/**/*.png", "eth80/**/*.jpg"]
  size: about 100 MB
  address: &eth http://datasets.d2.mpi-inf.mpg.de/eth80/eth80-cropped-close128.tgz
  downloads:
    eth80/eth80-cropped-close128.tar.gz: *eth
  download_sha256:
    eth80/eth80-cropped-close128.tar.gz: 88fc3dcc8217f556d313e1d10947159e2f7773d060f239d32ba54320e7b4ada0
  terms: No licence is known
  credit: Leibe and Schiele (2003); copy from github.com/chenchkx/ETH-80
  reduction: All 3,280 photographs, reduced to 128 px JPEG, without the masks
  lossy: true
  reader: refold.datasets.recourse.multiview:eth80_content
  content: f2cbbcb1e6cd0913fa1ddd76b2fda3fa3804745f9ea2890239c6a017c30c9630
  sha256: 20dcf1c36b33a042d424a8037bf5f688ec717c88df0537b18d69b58cb562c79a
