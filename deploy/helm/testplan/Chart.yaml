apiVersion: v2
name: testplan
description: A GitHub App that drafts and checks a test plan for each pull request that needs one
type: application
version: 0.1.0
appVersion: 0.1.0
