# Written by `evidence-gen review`. A record counts only while its fingerprint matches the evidence.
format: 1
records:
- kind: freeze
  subject: criteria
  date: '2027-01-02'
  by: Data lead
  text: Agreed at the planning review.
  frozen:
    project:
      odd:
        h:
          unit: ft
          range:
          - 0.0
          - 100.0
          bins: 5
          resolution: 1.0
          cells: 5
          target:
            distribution: uniform
            source: physical
            rationale: A steady descent.
        speed:
          unit: kt
          range:
          - 50.0
          - 150.0
          bins: 4
          resolution: 1.0
          cells: 2
          target:
            distribution: uniform
        weather:
          categories:
          - clear
          - rain
          target:
            distribution: weights
            weights:
            - 1.0
            - 1.0
            source: expert
            rationale: Assumed.
      requirements:
      - id: R-1
        item: DA-04(c)
        text: The speed shall stay below 140 kt.
        rule: speed < 140
      criteria:
        tiers:
          high: excellent
          medium: good
          low: moderate
        confidence: 0.95
        min_per_bin: 1
        min_draws: 100
        max_missing: 0.01
        max_outside: 0.02
        max_shared: 0.0
        scope: odd
        completeness:
          strength: 2
          bins: 10
          min_per_cell: 1
      datasets:
        training:
          files:
          - path: training.csv
          id:
          - flight
          - step
          group:
          - flight
          origin: Simulated
        validation:
          files:
          - path: validation.csv
          id:
          - flight
          - step
        test:
          files:
          - path: test.csv
          id:
          - flight
          - step
          group:
          - flight
          origin: Simulated
    references: {}
    lookups: {}
    cited: {}
- kind: deviation
  subject: representativeness/test/h
  id: DEV-1
  date: '2027-01-02'
  by: Data lead
  text: Not flown above 60 ft.
  only:
  - h:
    - '60'
    - '100'
  fingerprint: e4ba8dd954fbf8ed
  evidence:
    status: not-met
    finding: 'The bin gate fails in 1 of 5 bins (empty). h is empty from 80 to 100 ft: 0 rows, 49 expected. Also
      short: 60 to 80 ft. More of the same data will not mend this.'
    requirement: Each data set shall pass the bin gate for h and follow its target, uniform, with KL below 0.15
      and V below 0.2, the latter with 95% confidence.
    data of test: 246 rows in 1 file (digest f8a915e5)
    rows counted: '236'
    missing: '0'
    bin coverage: 80%
    KL: 2.4023 (fail)
    V: 0.6059 (fail)
- kind: deviation
  subject: completeness/test
  id: DEV-RAIN
  date: '2027-01-02'
  by: Data lead
  text: Not flown in rain.
  only:
  - h:
    - '80'
    - '100'
    weather:
    - rain
  fingerprint: c3d9e650fb02eb0a
  evidence:
    status: not-met
    finding: 4 of 24 required cells at strength 2 hold no row. The largest region is h 80 to 100 ft with speed 50
      to 150 kt (2 cells).
    requirement: Each data set shall hold at least 1 draw in every required cell of every combination of 2 parameters.
    data of test: 246 rows in 1 file (digest f8a915e5)
    rows: '246'
    rows filtered out: '0'
    rows outside the ODD: '10'
    independent draws: '80'
    cells covered: 20 of 24
- kind: deviation
  subject: completeness/test
  id: DEV-2
  date: '2027-01-02'
  by: Data lead
  text: Not flown when clear.
  only:
  - h:
    - '80'
    - '100'
    weather:
    - clear
  fingerprint: c3d9e650fb02eb0a
  evidence:
    status: not-met
    finding: 4 of 24 required cells at strength 2 hold no row. The largest region is h 80 to 100 ft with speed 50
      to 150 kt (2 cells).
    requirement: Each data set shall hold at least 1 draw in every required cell of every combination of 2 parameters.
    data of test: 246 rows in 1 file (digest f8a915e5)
    rows: '246'
    rows filtered out: '0'
    rows outside the ODD: '10'
    independent draws: '80'
    cells covered: 20 of 24
- kind: deviation
  subject: independence
  id: DEV-3
  date: '2027-01-02'
  by: Data lead
  approver: Chief engineer
  text: Two flights are shared.
  expires_issue: '5'
  expires_date: '2030-01-01'
  file: plan.txt
  sha256: ec743b9cd06e0f67582cf6ddec90d1b23b3d6ac1134f4ad75238654faad6171b
  fingerprint: ccb196f82b294e12
  evidence:
    status: not-met
    finding: 'No row is shared, but the rows of test come in groups, and groups were not compared: a group split
      between sets leaks without sharing a row. Shared between test and training: 6 rows and 2 groups. Rows were
      compared by id (flight and step), and groups by flight. No row is shared, but validation does not say what
      its draws are: a flight split row by row leaks without sharing a row.'
    requirement: The test data shall share no row and no group with the training or validation data, and those two
      shall share none either.
    data of training: 360 rows in 1 file (digest 2a26170b)
    data of validation: 90 rows in 1 file (digest fb2f59a8)
    data of test: 246 rows in 1 file (digest f8a915e5)
- kind: deviation
  subject: target/odd/speed
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: 8654305bb755e6e6
  evidence:
    status: not-met
    finding: The target states no source or rationale.
    requirement: speed shall have a target distribution with a source and a rationale.
- kind: deviation
  subject: origin/validation
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: c58172c3776a4592
  evidence:
    status: not-met
    finding: No origin is stated.
    requirement: Each data set shall state its origin.
    data of validation: 90 rows in 1 file (digest fb2f59a8)
    rows: '90'
    rows filtered out: '0'
    rows outside the ODD: '0'
    independent draws: none
    cells covered: 24 of 24
- kind: deviation
  subject: outside/test
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: 4aa0709fc78f1014
  evidence:
    status: not-met
    finding: 'Outside the ODD: 10 of 246 rows (4.07%), above the limit of 2%. Causes: h too high (10).'
    requirement: At most 2% of each data set's rows shall lie outside the ODD.
    data of test: 246 rows in 1 file (digest f8a915e5)
    rows: '246'
    rows filtered out: '0'
    rows outside the ODD: '10'
    independent draws: '80'
    cells covered: 20 of 24
    criterion max_outside: '0.02'
- kind: deviation
  subject: missing/validation/h
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: f1701ff721a2526e
  evidence:
    status: not-met
    finding: 'Missing: 8 of 90 rows (8.89%), above the limit of 1%.'
    requirement: h shall be missing in at most 1% of each data set's rows.
    data of validation: 90 rows in 1 file (digest fb2f59a8)
    rows counted: '82'
    missing: '8'
    bin coverage: 100%
    KL: 0.0524 (good)
    V: 0.2994 (moderate)
- kind: deviation
  subject: requirement/test/R-1
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: 00d4c128bcdebcee
  evidence:
    status: not-met
    finding: The rule is broken in 24 of 246 rows; it allows none. The first is test.csv, line 4.
    requirement: The speed shall stay below 140 kt.
    data of test: 246 rows in 1 file (digest f8a915e5)
    rows: '246'
    rows filtered out: '0'
    rows outside the ODD: '10'
    independent draws: '80'
    cells covered: 20 of 24
- kind: deviation
  subject: sampling/validation
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: 8c15ca63721c8a6d
  evidence:
    status: inconclusive
    finding: Nothing says what the independent draws are, and the rows of one flight or run are not independent.
    requirement: Each data set shall hold at least 100 independent draws.
    data of validation: 90 rows in 1 file (digest fb2f59a8)
    rows: '90'
    rows filtered out: '0'
    rows outside the ODD: '0'
    independent draws: none
    cells covered: 24 of 24
- kind: deviation
  subject: sampling/test
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: b2c489ef9d32fee0
  evidence:
    status: inconclusive
    finding: The rows inside the ODD come from 82 flights, which weigh as 80 equal ones; the minimum is 100.
    requirement: Each data set shall hold at least 100 independent draws.
    data of test: 246 rows in 1 file (digest f8a915e5)
    rows: '246'
    rows filtered out: '0'
    rows outside the ODD: '10'
    independent draws: '80'
    cells covered: 20 of 24
- kind: deviation
  subject: representativeness/training/speed
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: e866360f421f9935
  evidence:
    status: inconclusive
    finding: KL = 0.0053 and V = 0.1042. With 120 draws, V may lie anywhere from 0.000 to 0.280, either side of
      the limit of 0.2 (medium tier).
    requirement: Each data set shall pass the bin gate for speed and follow its target, uniform, with KL below 0.15
      and V below 0.2, the latter with 95% confidence.
    data of training: 360 rows in 1 file (digest 2a26170b)
    rows counted: '360'
    missing: '0'
    bin coverage: 100%
    KL: 0.0053 (excellent)
    V: 0.1042 (good)
- kind: deviation
  subject: representativeness/validation/speed
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: adfb1a02a0ce430f
  evidence:
    status: inconclusive
    finding: Nothing says what the independent draws are, and the rows of one flight or run are not independent.
      Row by row, KL = 0.0574 and V = 0.3497.
    requirement: Each data set shall pass the bin gate for speed and follow its target, uniform, with KL below 0.15
      and V below 0.2, the latter with 95% confidence.
    data of validation: 90 rows in 1 file (digest fb2f59a8)
    rows counted: '90'
    missing: '0'
    bin coverage: 100%
    KL: 0.0574 (good)
    V: 0.3497 (poor)
- kind: deviation
  subject: representativeness/test/speed
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: 101fed2db6acacee
  evidence:
    status: inconclusive
    finding: 'Too little to judge: 80 draws; the minimum is 100.'
    requirement: Each data set shall pass the bin gate for speed and follow its target, uniform, with KL below 0.15
      and V below 0.2, the latter with 95% confidence.
    data of test: 246 rows in 1 file (digest f8a915e5)
    rows counted: '236'
    missing: '0'
    bin coverage: 100%
    KL: 0.0015 (excellent)
    V: 0.0539 (excellent)
- kind: deviation
  subject: representativeness/validation/h
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: 224ea981af9af202
  evidence:
    status: inconclusive
    finding: Nothing says what the independent draws are, and the rows of one flight or run are not independent.
      Row by row, KL = 0.0524 and V = 0.2994.
    requirement: Each data set shall pass the bin gate for h and follow its target, uniform, with KL below 0.15
      and V below 0.2, the latter with 95% confidence.
    data of validation: 90 rows in 1 file (digest fb2f59a8)
    rows counted: '82'
    missing: '8'
    bin coverage: 100%
    KL: 0.0524 (good)
    V: 0.2994 (moderate)
- kind: deviation
  subject: dependence/validation
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: b7ea77933b19ad8a
  evidence:
    status: inconclusive
    finding: Nothing says what the independent draws are, and the rows of one flight or run are not independent.
    requirement: No region of two parameters shall be starved of data through a dependence between them that the
      ODD does not state.
    data of validation: 90 rows in 1 file (digest fb2f59a8)
    rows: '90'
    rows filtered out: '0'
    rows outside the ODD: '0'
    independent draws: none
    cells covered: 24 of 24
- kind: deviation
  subject: similarity/training
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: ab422b9e6312dc93
  evidence:
    status: not-met
    finding: The set differs from the test data by more than the limit, beyond chance, in h. At worst, h differs
      from test by V = 0.60; the limit is 0.2.
    requirement: No parameter and no pair shall be found to differ between the training or validation data and the
      test data by more than the limit for V.
    data of training: 360 rows in 1 file (digest 2a26170b)
    rows: '360'
    rows filtered out: '0'
    rows outside the ODD: '0'
    independent draws: '120'
    cells covered: 24 of 24
- kind: deviation
  subject: similarity/validation
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: 97bb65e5219060fd
  evidence:
    status: inconclusive
    finding: 'In validation: Nothing says what the independent draws are, and the rows of one flight or run are
      not independent.'
    requirement: No parameter and no pair shall be found to differ between the training or validation data and the
      test data by more than the limit for V.
    data of validation: 90 rows in 1 file (digest fb2f59a8)
    rows: '90'
    rows filtered out: '0'
    rows outside the ODD: '0'
    independent draws: none
    cells covered: 24 of 24
- kind: deviation
  subject: completeness/validation
  id: DEV-4
  date: '2027-01-02'
  by: Data lead
  text: Accepted.
  fingerprint: f28442617e5f703d
  evidence:
    status: inconclusive
    finding: All 24 required cells at strength 2 are covered, but completeness counts only once representativeness
      is met.
    requirement: Each data set shall hold at least 1 draw in every required cell of every combination of 2 parameters.
    data of validation: 90 rows in 1 file (digest fb2f59a8)
    rows: '90'
    rows filtered out: '0'
    rows outside the ODD: '0'
    independent draws: none
    cells covered: 24 of 24
- kind: deviation
  subject: requirement/training/R-1
  id: DEV-5
  date: '2027-01-02'
  by: Data lead
  text: Made in error.
  fingerprint: 2cbc823dd357aeca
  evidence:
    status: not-met
    finding: The rule is broken in 36 of 360 rows; it allows none. The first is training.csv, line 8.
    requirement: The speed shall stay below 140 kt.
    data of training: 360 rows in 1 file (digest 2a26170b)
    rows: '360'
    rows filtered out: '0'
    rows outside the ODD: '0'
    independent draws: '120'
    cells covered: 24 of 24
- kind: withdrawal
  subject: requirement/training/R-1
  date: '2027-01-02'
  by: Data lead
  text: It is to be fixed.
- kind: declaration
  subject: DA-04(a)
  date: '2027-01-02'
  by: Data lead
  text: See the plan.
  fingerprint: 9a084a884f933b5f
  evidence:
    asked: The applicant shall state requirements on the relevance of the data to the intended use.
    ODD of h: 0 to 100 ft
    ODD of speed: 50 to 150 kt
    ODD of weather: clear, rain
- kind: declaration
  subject: DA-04(d)
  date: '2027-01-02'
  by: Data lead
  text: See the plan.
  fingerprint: e34b1a70879b9cc5
  evidence:
    asked: The applicant shall state requirements on the format, accuracy and resolution of the data.
    ODD of h: 0 to 100 ft
    ODD of speed: 50 to 150 kt
    ODD of weather: clear, rain
- kind: declaration
  subject: DM-07-2(b)
  date: '2027-01-02'
  by: Data lead
  text: See the plan.
  fingerprint: 3fc2f828b44f4bdc
  evidence:
    asked: The applicant shall show from the collection process that the data was sampled independently.
    data of training: 360 rows in 1 file (digest 2a26170b)
    data of validation: 90 rows in 1 file (digest fb2f59a8)
    data of test: 246 rows in 1 file (digest f8a915e5)
    origin of training: '''Simulated'''
    origin of validation: none
    origin of test: '''Simulated'''
- kind: declaration
  subject: DM-07-2(c)
  date: '2027-01-02'
  by: Data lead
  text: See the plan.
  fingerprint: 99a382a94788ca21
  evidence:
    asked: The applicant shall show that the method and its criteria were fixed before the results were known.
    ODD of h: 0 to 100 ft
    ODD of speed: 50 to 150 kt
    ODD of weather: clear, rain
    criteria of h: (bins 5, cells 5)
    criteria of speed: (bins 4, cells 2)
    criterion max_outside: '0.02'
    target of h: uniform
    target of speed: uniform
    target of weather: 'weighted (1 : 1)'
- kind: declaration
  subject: DM-08(a)
  date: '2027-01-02'
  by: Data lead
  text: See the plan.
  fingerprint: 28cc1dde1b1f7f7d
  evidence:
    asked: The applicant shall confirm that the ODD identifies the constituent's input space correctly.
    ODD of h: 0 to 100 ft
    ODD of speed: 50 to 150 kt
    ODD of weather: clear, rain
- kind: declaration
  subject: DM-08(b)
  date: '2027-01-02'
  by: Data lead
  text: See the plan.
  fingerprint: f9541381da643387
  evidence:
    asked: The applicant shall reassess the ODD in the light of the data and of the model's verification.
    checks on the rows: 2 not-met, 10 met
    data of training: 360 rows in 1 file (digest 2a26170b)
    data of validation: 90 rows in 1 file (digest fb2f59a8)
    data of test: 246 rows in 1 file (digest f8a915e5)
    missing/validation/h: 'Missing: 8 of 90 rows (8.89%), above the limit of 1%.'
    outside/test: 'Outside the ODD: 10 of 246 rows (4.07%), above the limit of 2%. Causes: h too high (10).'
- kind: declaration
  subject: DA-03(a)
  date: '2027-01-02'
  by: Data lead
  text: See the plan.
  fingerprint: a9fe7460c3b0c7e0
  evidence:
    asked: The applicant shall trace each parameter of the ODD to the operational domain.
    ODD of h: 0 to 100 ft
    ODD of speed: 50 to 150 kt
    ODD of weather: clear, rain
- kind: declaration
  subject: DM-07-5(a)
  date: '2027-01-02'
  by: Data lead
  text: See the plan.
  fingerprint: eb96ed76cfa50e8e
  evidence:
    asked: The applicant shall confirm that the identity used for the comparison marks a data point.
    keys of training: (id 'flight' and 'step', group 'flight')
    keys of validation: (id 'flight' and 'step')
    keys of test: (id 'flight' and 'step', group 'flight')
- kind: declaration
  subject: LM-16(a)
  date: '2027-01-02'
  by: Data lead
  text: See the plan.
  fingerprint: 376cb714291b63eb
  evidence:
    asked: The applicant shall evaluate the model's performance over all pairs of ODD parameters.
    checks on the cells: 1 not-met, 2 inconclusive
    data of training: 360 rows in 1 file (digest 2a26170b)
    data of validation: 90 rows in 1 file (digest fb2f59a8)
    data of test: 246 rows in 1 file (digest f8a915e5)
    completeness/training: All 24 required cells at strength 2 are covered, but completeness counts only once representativeness
      is met.
    completeness/validation: All 24 required cells at strength 2 are covered, but completeness counts only once
      representativeness is met.
    completeness/test: 4 of 24 required cells at strength 2 hold no row. The largest region is h 80 to 100 ft with
      speed 50 to 150 kt (2 cells).
- kind: declaration
  subject: DA-04(e)
  date: '2027-01-02'
  by: Data lead
  file: plan.txt
  sha256: ec743b9cd06e0f67582cf6ddec90d1b23b3d6ac1134f4ad75238654faad6171b
  fingerprint: 347b27710325035f
  evidence:
    asked: The applicant shall state requirements on tracing the data from its origin through the pipeline.
- kind: not-applicable
  subject: DM-07-2(e)
  date: '2027-01-02'
  by: Data lead
  text: There are no images.
  fingerprint: 4127f3f883657fe8
  evidence:
    asked: The applicant shall assess high-dimensional inputs by further methods, or state that there are none.
- kind: finding
  subject: sampling/test
  id: F-843ce5a4
  by: Verifier
  text: Why so few flights?
  fingerprint: 86eeab39a0e1ac83
  build: 1a8bc421761e0d30
  note: 843ce5a4f490cf85863c403fe9f545cd
  revision: 1
- kind: finding
  subject: DM-08(b)
  id: F-27ff6037
  by: Verifier
  text: Which section?
  fingerprint: 1e059bb3c4137711
  build: 1a8bc421761e0d30
  note: 27ff60372bca00022ecea012f9c44d13
  revision: 1
- kind: finding
  subject: outside/test
  id: F-ecfc9e21
  by: Verifier
  text: Is 120 ft real?
  fingerprint: 77640d1964149be4
  build: 1a8bc421761e0d30
  note: ecfc9e2138e938ad4b6e8b23828d43a0
  revision: 1
- kind: seen
  subject: completeness/test
  by: Verifier
  fingerprint: 71b2f3d8f6ef1b8e
  build: 1a8bc421761e0d30
  note: 85c8a14922e8ca4d
  revision: 1
- kind: seen
  subject: DM-07-2(a)
  by: Verifier
  fingerprint: e766058046b82d01
  build: 1a8bc421761e0d30
  note: 2fc258c710985499
  revision: 1
- kind: answer
  subject: F-843ce5a4
  date: '2027-01-04'
  by: Data lead
  text: More follow.
- kind: answer
  subject: F-27ff6037
  date: '2027-01-04'
  by: Data lead
  text: Section 3.
- kind: closure
  subject: F-27ff6037
  date: '2027-01-04'
  by: Verifier
- kind: closure
  subject: F-ecfc9e21
  date: '2027-01-04'
  by: Verifier
- kind: reopening
  subject: F-ecfc9e21
  date: '2027-01-04'
  by: Verifier
  text: It is not explained.
