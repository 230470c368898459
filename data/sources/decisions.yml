bike_sharing:
  title: UCI Bike Sharing, the hourly table
  files: ["bike_sharing/hour.csv", "bike_sharing/*.zip"]
  size: 0.3 MB
  address: https://archive.ics.uci.edu/dataset/275/bike+sharing+dataset
  downloads:
    bike_sharing/bike_sharing.zip: https://archive.ics.uci.edu/static/public/275/bike+sharing+dataset.zip
  download_sha256:
    bike_sharing/bike_sharing.zip: b70182d0d0508e9abbb79306ce5c0cec34869000f8220175ac83d11dbe845401
  terms: CC BY 4.0, as commonly stated
  credit: >-
    Fanaee-T and Gama (2013), from Capital Bikeshare's records;
    copy from github.com/drscott173/DLD-my-first-neural-network
  reduction: The same numbers, with stray white space near one row
  reader: refold.datasets.bike_sharing:content
  content: 7ae59e170a41042e6cf464a1cd933f9fa1ef47e9015fb80bf2f9c5d538e7fc97
  sha256: 09b19f3873d9c4ff8773304aef3233470286bf9010f1f6966e1b02a709015952
clinc150_requests:
  title: CLINC150, the requests and their intents
  files: ["clinc150/data_full.json"]
  size: 2.5 MB
  address: &clinc https://github.com/clinc/oos-eval
  downloads:
    clinc150/data_full.json: https://raw.githubusercontent.com/clinc/oos-eval/master/data/data_full.json
  terms: &clinc_terms CC BY 3.0
  credit: &clinc_credit Larson et al. (2019), written by crowd workers
  reader: refold.datasets.clinc150:requests_content
  content: 693937b6359cd23af0b42bbc9426b966718eccd62fc1d8b965252c1310dfd6be
  sha256: 36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0
clinc150_domains:
  title: CLINC150, the domain of each intent
  files: ["clinc150/domains.json"]
  size: 4 kB
  address: *clinc
  downloads:
    clinc150/domains.json: https://raw.githubusercontent.com/clinc/oos-eval/master/data/domains.json
  terms: *clinc_terms
  credit: *clinc_credit
  reader: refold.datasets.clinc150:domains_content
  content: 54d684165523e964d2c07c2206f8f9c6d25b81589146d1d323ebae1090f978fc
  sha256: b947b579d3b8e74b06f93b01083d8efaff2888b43a3e362533bd88a6e1211b3a
