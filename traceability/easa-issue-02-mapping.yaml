# Which evidence answers each item. docs/catalogues.md explains the keys.
DA-04(a):
  applicant: The applicant shall state requirements on the relevance of the data to the intended use, and to its period.
  captures: true
  support: [odd, provenance]
  rests_on: [odd]
DA-04(b):
  checks: [origin]
  captures: true
  support: [provenance]
DA-04(c):
  applicant: The applicant shall state requirements on the annotation process.
  captures: true
DA-04(d):
  applicant: The applicant shall state requirements on the format, accuracy and resolution of the data.
  captures: true
  or_stated: accuracy
  support: [odd, quality]
DA-04(e):
  applicant: >-
    The applicant shall state requirements on any manipulation of the data, such as anonymising it, and on tracing it
    from its origin through the pipeline.
  captures: true
  support: [files]
  rests_on: []  # a requirement does not change with the data
DA-04(f):
  applicant: The applicant shall state how the data is protected against corruption in storage, processing and transfer.
  captures: true
  support: [files, provenance]
  rests_on: []
DA-04(g):
  checks: [target]
  captures: true
  support: [criteria]
DA-04(h):
  applicant: The applicant shall state the required independence of the training, validation and test sets.
  captures: true
  support: [identity]

DM-07-2(a):
  checks: [representativeness, dependence, similarity]
DM-07-2(b):
  checks: [sampling]
  applicant: The applicant shall show from the collection process that the data was sampled independently.
  support: [files]
DM-07-2(c):
  applicant: The applicant shall show that the method and its criteria were fixed before the results were known.
  support: [criteria, targets]
DM-07-2(d):
  checks: [representativeness]
  rationale: true
  support: [fit]
DM-07-2(e):
  checks: [high-dimensional]
  applicant: The applicant shall assess high-dimensional inputs by further methods, or state that there are none.

DM-08(a):
  applicant: The applicant shall confirm that the ODD identifies the constituent's input space correctly.
  support: [odd, quality]
DM-08(b):
  applicant: The applicant shall reassess the ODD in the light of the data and of the model's verification.
  support: [rows, model]
DM-08(c):
  checks: [origin, integrity, outside, missing, resolution, labels, requirement,
    sampling, representativeness, dependence, similarity, completeness, scenario, high-dimensional, independence]
  needs: [training, validation, test]
  verifies: [DA-04(a), DA-04(b), DA-04(c), DA-04(d), DA-04(e), DA-04(f), DA-04(g), DA-04(h)]
DM-08(d):
  checks: [outside, missing, sampling, representativeness, dependence, high-dimensional, completeness, scenario]
  only: test
DM-08(e):
  applicant: The applicant shall confirm that the inference model has passed its verification on the target platform.
  rests_on: [odd, files]

DA-03(a):
  checks: [exclusions, scenario]
  applicant: >-
    The applicant shall identify the ODD's singular points, edge cases and corner cases, and trace each parameter to the
    operational domain.
  or_stated: traces-to
  support: [odd, quality]
DM-02-SL(a):
  checks: [labels]
  verifies: [DA-04(c)]
  applicant: The applicant shall show that the labels are correct, as far as their requirements ask.
  support: [files]
DM-06(a):
  checks: [independence]
  needs: [training, validation, test]
  verifies: [DA-04(h)]
  support: [identity]
DM-07-1(a):
  checks: [completeness, similarity]
  applicant: The applicant shall review the completeness of the data with expert judgement.
  support: [cells]
DM-07-3(a):
  checks: [resolution, labels]
  verifies: [DA-04(c), DA-04(d)]
  applicant: >-
    The applicant shall show that bias is identified and controlled, and so are errors from sensors, from sampling, from
    cleaning or removing outliers, and from annotation.
  support: [files, quality]
DM-07-4(a):
  checks: [integrity]
  verifies: [DA-04(e)]
  applicant: >-
    The applicant shall trace each file to its source, through any intermediate data, and show that each operation on it
    is reproducible.
  support: [files, provenance]
DM-07-5(a):
  checks: [independence]
  needs: [test]
  applicant: The applicant shall confirm that the identity used for the comparison marks a data point.
  support: [identity]
DM-07-5(b):
  applicant: The applicant shall state how far the test data is real, and justify any synthetic part.
  or_stated: real-test-data
  support: [files, provenance]
LM-09(a):
  checks: [performance, cell-performance]
  only: test
  applicant: The applicant shall confirm that the named model made the predictions, and was not tuned on the test set.
  support: [model]
LM-09(b):
  checks: [performance]
  applicant: The applicant shall trace each limit on the model to the safety assessment.
  support: [model]
LM-13(a):
  applicant: The applicant shall verify the model's robustness in adverse conditions, with edge and corner cases.
  support: [model]
LM-16(a):
  checks: [cell-performance]
  applicant: The applicant shall evaluate the model's performance over all pairs of ODD parameters.
  support: [cells, model]
