# Written by `evidence-gen review`. A record counts only while its fingerprint matches the evidence.
format: 1
records:
- kind: deviation
  subject: representativeness/test/h
  by: Data lead
  text: Accepted.
  fingerprint: 0bc746ce674591bd
- kind: deviation
  subject: completeness/test
  by: Data lead
  text: Accepted.
  fingerprint: e12609da58726f46
- kind: deviation
  subject: outside/partner
  by: Data lead
  text: Accepted.
  fingerprint: 06fcccec6efab262
- kind: deviation
  subject: independence
  by: Data lead
  text: Accepted.
  fingerprint: c9d968cdee235ac3
- kind: declaration
  subject: DA-04(a)
  by: Data lead
  text: See the plan.
  fingerprint: 377da41c2892d60a
- kind: declaration
  subject: DA-04(h)
  by: Data lead
  text: See the plan.
  fingerprint: dbd928b6465d75bb
- kind: declaration
  subject: DM-07-2(c)
  by: Data lead
  text: See the plan.
  fingerprint: 067904ea1dac4869
- kind: declaration
  subject: DM-07-4(a)
  by: Data lead
  text: See the plan.
  fingerprint: dac0ad906971dc75
- kind: declaration
  subject: DM-08(b)
  by: Data lead
  text: See the plan.
  fingerprint: 478bd5cba4f3eb26
- kind: declaration
  subject: LM-16(a)
  by: Data lead
  text: See the plan.
  fingerprint: dcb5585804a1e126
- kind: not-applicable
  subject: DM-07-2(e)
  by: Data lead
  text: No images.
  fingerprint: 4127f3f883657fe8
- kind: finding
  subject: DM-08(d)
  by: Reviewer
  text: Why?
  fingerprint: 1d09ab912f7c2741
  id: F-8b966c
  build: c7f66a30bbfc4d11
- kind: closure
  subject: F-8b966c
  by: Data lead
  text: See the deviation.
