- name: live heavy jobs, except the round report, run at medium or above
  where: {live: true, tier: heavy}
  except: {job: round-report}
  expect: {effort: {at_least: medium}}

- name: no light job on opus-4.8
  where: {tier: light}
  expect: {model: {not: opus-4.8}}

- name: the second opinion is never gpt-5.6-luna
  over: seats
  where: {second_opinion: true}
  expect: {model: {not: gpt-5.6-luna}}
