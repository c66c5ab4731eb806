# Which evidence answers each item. docs/catalogues.md explains the keys.
DA-04(a):
  applicant: The applicant shall state requirements on the relevance of the data to the intended use.
  support: [odd]
DA-04(b):
  checks: [origin]
DA-04(c):
  applicant: The applicant shall state requirements on the annotation process.
DA-04(d):
  applicant: The applicant shall state requirements on the format, accuracy and resolution of the data.
  support: [odd]
DA-04(e):
  applicant: The applicant shall state requirements on tracing the data from its origin through the pipeline.
  support: [files]
  rests_on: []  # a requirement does not change with the data
DA-04(f):
  applicant: The applicant shall state how the data is protected against corruption in storage, processing and transfer.
  support: [files]
  rests_on: []
DA-04(g):
  checks: [target]
  support: [criteria]
DA-04(h):
  applicant: The applicant shall state the required independence of the training, validation and test sets.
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
  support: [fit]
DM-07-2(e):
  applicant: The applicant shall assess high-dimensional inputs by further methods, or state that there are none.

DM-08(a):
  applicant: The applicant shall confirm that the ODD identifies the constituent's input space correctly.
  support: [odd]
DM-08(b):
  applicant: The applicant shall reassess the ODD in the light of the data and of the model's verification.
  support: [rows]
DM-08(c):
  checks: [origin, outside, missing, sampling, representativeness, dependence, similarity, completeness, scenario,
    independence]
  needs: [training, validation, test]
DM-08(d):
  checks: [sampling, representativeness, dependence, completeness, scenario]
  only: test

DA-03(a):
  checks: [exclusions, scenario]
  applicant: The applicant shall trace each parameter of the ODD to the operational domain.
  support: [odd]
DM-07-1(a):
  checks: [completeness, similarity]
  applicant: The applicant shall review the completeness of the data with expert judgement.
  support: [cells]
DM-07-4(a):
  applicant: The applicant shall trace each file to its source, and show that each operation on it is reproducible.
  support: [files]
DM-07-5(a):
  checks: [independence]
  needs: [test]
  applicant: The applicant shall confirm that the identity used for the comparison marks a data point.
  support: [identity]
DM-07-5(b):
  applicant: The applicant shall state how far the test data is real, and justify any synthetic part.
  support: [files]
LM-16(a):
  applicant: The applicant shall evaluate the model's performance over all pairs of ODD parameters.
  support: [cells]
