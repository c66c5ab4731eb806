# What the objectives ask. Identifiers differ between EASA's issues, so this file is tied to one.
title: EASA Concept Paper, Guidance for Level 1 & 2 machine learning applications
issue: Issue 02, March 2024
note: >-
  Objectives and items are paraphrased, and the letters are this tool's: EASA's lists are unnumbered. Each objective
  gives its section, so that it can be checked against the official text. These sections set no numeric threshold.
  The applicant declares which objectives apply at the constituent's assurance level.
mapping: easa-issue-02-mapping.yaml

objectives:
  DA-04:
    title: Capture the data quality requirements
    section: C.3.1.2.1
    note: It asks that requirements be captured. A good statistic is no evidence for it.
    items:
      a: Requirements on the data's relevance and timeliness for the intended use are captured
      b: Requirements on determining the data's origin are captured
      c: Requirements on the annotation process are captured
      d: Requirements on format, accuracy and resolution are captured
      e: Requirements on manipulating the data, and on tracing it through the pipeline, are captured
      f: Requirements on protection against corruption are captured
      g: Requirements on completeness and representativeness are captured
      h: Requirements on the independence of the training, validation and test sets are captured
  DM-07-2:
    title: Show that the data is representative
    section: C.3.1.3.6
    note: >-
      An anticipated means of compliance under objective DM-07. EASA asks for the distribution of the real input space.
      Only the applicant can vouch that the targets describe it.
    items:
      a: The data follows the applicant's targets
      b: The data is sampled independently
      c: The technique's requirements were fixed beforehand
      d: Goodness of fit is assessed for low-dimensional parameters
      e: Further methods are used for high-dimensional data, such as images
  DM-08:
    title: Verify the ODD and the data sets
    section: C.3.1.9
    note: It closes only after the model is verified on its target platform, so data alone never completes it.
    items:
      a: The input space is correctly identified
      b: The ODD has been reassessed
      c: All three data sets comply with the data management requirements
      d: The test set covers the whole ODD, completely and representatively
      e: The model has been verified on its target platform
  DA-03:
    title: Define the ODD's parameters
    section: C.3.1.2.1
    partial: true
    items:
      a: The parameters are defined, with singular points, edge and corner cases, and traced to the operational domain
  DM-02-SL:
    title: Make sure that the labels meet their requirements
    section: C.3.1.3.2
    partial: true
    note: It applies to supervised learning.
    items:
      a: The annotated or labelled data satisfies the data quality requirements
  DM-06:
    title: Divide the data into three separate sets
    section: C.3.1.3.4
    partial: true
    items:
      a: The training, validation and test sets are as independent as their requirements ask
  DM-07-1:
    title: Review the data's completeness
    section: C.3.1.3.6
    partial: true
    items:
      a: Completeness is reviewed, for example by points per hypercube, with expert judgement
  DM-07-3:
    title: Show that the data is accurate and correct
    section: C.3.1.3.6
    partial: true
    items:
      a: >-
        Bias, and errors from sensors, sampling, cleaning, removing outliers and annotation, are identified and
        controlled
  DM-07-4:
    title: Trace the data to its source
    section: C.3.1.3.6
    partial: true
    items:
      a: The data is traced to its source, through any intermediate data, and each operation on it is reproducible
  DM-07-5:
    title: Keep the data sets independent
    section: C.3.1.3.6
    partial: true
    items:
      a: The test set shares no data point with the others
      b: The test set is ideally real data
  LM-09:
    title: Evaluate the trained model on the test set
    section: C.3.1.6
    partial: true
    note: Going back to the data after this verification can invalidate the test set.
    items:
      a: The trained model's performance is evaluated on the test set
      b: The result is documented, and tied to the safety assessment's metrics
  LM-13:
    title: Verify the model's robustness in adverse conditions
    section: C.3.1.6
    partial: true
    note: The statistics in scenarios and robustness sets only support it.
    items:
      a: Robustness is verified in adverse conditions, with edge and corner cases
  LM-16:
    title: Confirm that the model's verification is complete
    section: C.3.1.9
    partial: true
    note: It is about the model's performance. Coverage of pairs in the data only supports it.
    items:
      a: Among other things, performance is evaluated over all pairs of ODD parameters

# Records stay bound to the wording that was first released, so that they stay current.
first_wording:
  DA-04(a):
    item: The data is relevant to the intended use
    applicant: The applicant shall state requirements on the relevance of the data to the intended use.
  DA-04(b):
    item: The origin of the data can be determined
  DA-04(c):
    item: The annotation process has requirements
  DA-04(d):
    item: Format, accuracy and resolution are specified
  DA-04(e):
    item: The data is traceable through the pipeline
    applicant: The applicant shall state requirements on tracing the data from its origin through the pipeline.
  DA-04(f):
    item: The data is protected against corruption
  DA-04(g):
    item: Completeness and representativeness are specified
  DA-04(h):
    item: Independence of the training, validation and test sets is specified
  DM-07-2(a):
    item: The data is sampled by the right distribution
  DA-03(a):
    item: The parameters are defined, and traced to the operational domain
    applicant: The applicant shall trace each parameter of the ODD to the operational domain.
  DM-07-3(a):
    item: Errors from sensors, from the data's source and from annotation are identified and kept small
    applicant: The applicant shall show that errors from sensors, sources and annotation are identified and bounded.
  DM-07-4(a):
    item: The data is traced to its source, and each operation on it is reproducible
    applicant: The applicant shall trace each file to its source, and show that each operation on it is reproducible.
