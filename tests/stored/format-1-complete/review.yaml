# Written by `evidence-gen review`. A record counts only while its fingerprint matches the evidence.
format: 1
records:
- kind: deviation
  subject: target/odd/speed
  by: Data lead
  text: Accepted.
  fingerprint: 9617906152bddf87
- kind: deviation
  subject: origin/validation
  by: Data lead
  text: Accepted.
  fingerprint: 10029657155bf06f
- kind: deviation
  subject: representativeness/validation/h
  by: Data lead
  text: Accepted.
  fingerprint: 89b49a208a2a4657
- kind: deviation
  subject: representativeness/validation/speed
  by: Data lead
  text: Accepted.
  fingerprint: 1b5a588e80912a9f
- kind: deviation
  subject: completeness/validation
  by: Data lead
  text: Accepted.
  fingerprint: 87a6c70929180b31
- kind: deviation
  subject: representativeness/test/h
  by: Data lead
  text: Accepted.
  fingerprint: 2d3587602981cbee
- kind: deviation
  subject: completeness/test
  by: Data lead
  text: Accepted.
  fingerprint: 3d9e368d21346983
- kind: deviation
  subject: sampling/training
  by: Data lead
  text: Accepted.
  fingerprint: 6d99aff92fa1bd58
- kind: deviation
  subject: representativeness/training/h
  by: Data lead
  text: Accepted.
  fingerprint: 3c8672cba13346c9
- kind: deviation
  subject: representativeness/training/speed
  by: Data lead
  text: Accepted.
  fingerprint: 1b3e8cfb0d586b63
- kind: deviation
  subject: completeness/training
  by: Data lead
  text: Accepted.
  fingerprint: 681838a58932436e
- kind: deviation
  subject: sampling/validation
  by: Data lead
  text: Accepted.
  fingerprint: 051cd047473be308
- kind: deviation
  subject: sampling/test
  by: Data lead
  text: Accepted.
  fingerprint: 5d6964dec63d9220
- kind: deviation
  subject: representativeness/test/speed
  by: Data lead
  text: Accepted.
  fingerprint: fa20bbcf078d9857
- kind: deviation
  subject: independence
  by: Data lead
  text: Accepted.
  fingerprint: 0cf4ae8f8b0ffdb7
- kind: declaration
  subject: DA-04(a)
  by: Data lead
  text: See the plan.
  fingerprint: 457054fa38a64a2f
- kind: declaration
  subject: DA-04(c)
  by: Data lead
  text: See the plan.
  fingerprint: a2f93c33436f209e
- kind: declaration
  subject: DA-04(d)
  by: Data lead
  text: See the plan.
  fingerprint: 8141c8056caf7531
- kind: declaration
  subject: DA-04(e)
  by: Data lead
  text: See the plan.
  fingerprint: 347b27710325035f
- kind: declaration
  subject: DA-04(f)
  by: Data lead
  text: See the plan.
  fingerprint: bcaf1898d066dcab
- kind: declaration
  subject: DA-04(h)
  by: Data lead
  text: See the plan.
  fingerprint: 199160158b86249e
- kind: declaration
  subject: DM-07-2(b)
  by: Data lead
  text: See the plan.
  fingerprint: 4b7bd27a77d02d5f
- kind: declaration
  subject: DM-07-2(c)
  by: Data lead
  text: See the plan.
  fingerprint: 4239a8390086e01d
- kind: declaration
  subject: DM-07-2(e)
  by: Data lead
  text: See the plan.
  fingerprint: 4127f3f883657fe8
- kind: declaration
  subject: DM-08(a)
  by: Data lead
  text: See the plan.
  fingerprint: 6041f37f679ba3db
- kind: declaration
  subject: DM-08(b)
  by: Data lead
  text: See the plan.
  fingerprint: 6b649809981acb21
- kind: declaration
  subject: DA-03(a)
  by: Data lead
  text: See the plan.
  fingerprint: 5ccae4d75806add6
- kind: declaration
  subject: DM-07-1(a)
  by: Data lead
  text: See the plan.
  fingerprint: 5837467eb4d38bc0
- kind: declaration
  subject: DM-07-4(a)
  by: Data lead
  text: See the plan.
  fingerprint: 8544d39fd1bbc246
- kind: declaration
  subject: DM-07-5(a)
  by: Data lead
  text: See the plan.
  fingerprint: 1d0a0f566f51b64b
- kind: declaration
  subject: DM-07-5(b)
  by: Data lead
  text: See the plan.
  fingerprint: 8bf93edc64c812e1
- kind: declaration
  subject: LM-16(a)
  by: Data lead
  text: See the plan.
  fingerprint: 4a4f81e0fb08d7dc
