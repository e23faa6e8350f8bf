version: 1
policies: [policies/]
