info:
  description: Evidence-weighted decisions that an outsider can verify.
  title: Deciban
  version: 1.0.0
security:
- key: []
paths:
  /v1/tests/{name}:
    put:
      operationId: publish_test
      tags:
      - Tests and policies
      summary: Publish a version of a test
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: dry_run
        description: Check the document and show the difference. Store nothing.
        schema:
          type: boolean
          default: false
        required: false
      - name: If-Match
        in: header
        description: Publish only if the ETag is still this one.
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: With `*`, publish only if there is no version yet.
        schema:
          type: string
      description: '201 when that makes a new version. Unchanged content makes none.


        Roles: admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SentTestDocument'
            example:
              sensitivity: 0.9
              specificity: 0.95
              provenance:
                reference: 2026 Q3 chargeback study
      responses:
        '201':
          description: Created
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PublishedTest'
        '200':
          description: OK
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/PublishedTest'
                - $ref: '#/components/schemas/DryRun'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '412':
          $ref: '#/components/responses/412'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    get:
      operationId: get_current_test
      tags:
      - Tests and policies
      summary: Read a test's current version
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: policy
        description: As this policy sees them, so with its own tests.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PublishedTest'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    delete:
      operationId: retire_test
      tags:
      - Tests and policies
      summary: Retire a test
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: reason
        description: Why. The trail keeps it, and it cannot be erased.
        schema:
          type: string
        required: false
      description: 'No further case takes it up, and its versions stay. 409 if a policy or a `given` names
        it.


        Roles: admin.'
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '412':
          $ref: '#/components/responses/412'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/tests:
    get:
      operationId: list_current_test
      tags:
      - Tests and policies
      summary: List the current version of each test
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      - in: query
        name: policy
        description: As this policy sees them, so with its own tests.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PublishedTestPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/tests/{name}/versions:
    get:
      operationId: list_versions_test
      tags:
      - Tests and policies
      summary: List a test's versions
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PublishedTestPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/tests/{name}/versions/{version}:
    get:
      operationId: get_version_test
      tags:
      - Tests and policies
      summary: Read one version of a test
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: version
        in: path
        required: true
        schema:
          type: integer
          minimum: 1
        example: 1
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PublishedTest'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/policies/{name}:
    put:
      operationId: publish_policy
      tags:
      - Tests and policies
      summary: Publish a version of a policy
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: dry_run
        description: Check the document and show the difference. Store nothing.
        schema:
          type: boolean
          default: false
        required: false
      - name: If-Match
        in: header
        description: Publish only if the ETag is still this one.
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: With `*`, publish only if there is no version yet.
        schema:
          type: string
      description: '201 when that makes a new version. Unchanged content makes none.


        Roles: admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SentPolicyDocument'
            example:
              prior:
                probability: 0.01
                low: 0.001
                high: 0.1
                basis: 2026 chargeback rate
              default_action: allow
              thresholds:
              - action: review
                probability: 0.1
              - action: block
                probability: 0.7
      responses:
        '201':
          description: Created
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PublishedPolicy'
        '200':
          description: OK
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/PublishedPolicy'
                - $ref: '#/components/schemas/DryRun'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '412':
          $ref: '#/components/responses/412'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    get:
      operationId: get_current_policy
      tags:
      - Tests and policies
      summary: Read a policy's current version
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PublishedPolicy'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    delete:
      operationId: retire_policy
      tags:
      - Tests and policies
      summary: Retire a policy
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: reason
        description: Why. The trail keeps it, and it cannot be erased.
        schema:
          type: string
        required: false
      description: 'No further case opens under it. Its cases carry on, and its versions stay.


        Roles: admin.'
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '412':
          $ref: '#/components/responses/412'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/policies:
    get:
      operationId: list_current_policy
      tags:
      - Tests and policies
      summary: List the current version of each policy
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PublishedPolicyPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/policies/{name}/versions:
    get:
      operationId: list_versions_policy
      tags:
      - Tests and policies
      summary: List a policy's versions
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PublishedPolicyPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/policies/{name}/versions/{version}:
    get:
      operationId: get_version_policy
      tags:
      - Tests and policies
      summary: Read one version of a policy
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: version
        in: path
        required: true
        schema:
          type: integer
          minimum: 1
        example: 1
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PublishedPolicy'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/tests/{name}/explanation:
    get:
      operationId: explain_test
      tags:
      - Tests and policies
      summary: Say what a test can do
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: prior
        description: Of the first hypothesis.
        schema:
          type: number
        required: false
      - in: query
        name: threshold
        schema:
          type: number
        required: false
      - in: query
        name: policy
        description: Supplies the prior and the lowest threshold.
        schema:
          type: string
        required: false
      description: 'Its weights in decibans, its predictive values at a prior, and how many independent
        results reach a threshold.


        Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TestExplanation'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/policies/{name}/rollback:
    post:
      operationId: roll_back_policy
      tags:
      - Tests and policies
      summary: Publish an earlier version of a policy again
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: dry_run
        description: Check the document and show the difference. Store nothing.
        schema:
          type: boolean
          default: false
        required: false
      - name: If-Match
        in: header
        description: Publish only if the ETag is still this one.
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: With `*`, publish only if there is no version yet.
        schema:
          type: string
      description: 'It gives the answers that it gave then: shared tests that have changed since are named
        in the reply, and become the new version''s own tests, as they were.


        Roles: admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RollbackDocument'
            example:
              to: 1
              reason: Version 2 blocks too many orders
      responses:
        '201':
          description: Created
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rollback'
        '200':
          description: OK
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rollback'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '412':
          $ref: '#/components/responses/412'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/configuration:
    post:
      operationId: apply_configuration
      tags:
      - Several tests and policies together
      summary: Publish several tests and policies, all or none
      parameters:
      - in: query
        name: dry_run
        description: Check the document and show the difference. Store nothing.
        schema:
          type: boolean
          default: false
        required: false
      - name: If-Match
        in: header
        description: Publish only if the ETag is still this one.
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: With `*`, publish only if there is no version yet.
        schema:
          type: string
      description: 'They are checked against each other, so their order does not matter. Unchanged content
        makes no new version, and what is left out stays as it is. Sending it again is safe.


        Roles: admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConfigurationDocument'
            example:
              tests:
                blocklist:
                  ratios:
                    hit: 40
                  provenance:
                    reference: Audit
      responses:
        '200':
          description: OK
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConfigurationReply'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '412':
          $ref: '#/components/responses/412'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    get:
      operationId: get_configuration
      tags:
      - Several tests and policies together
      summary: Read the tests and policies in force, in the form that this path takes back
      parameters: []
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Configuration'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/cases/{case_id}/evidence:
    post:
      operationId: post_evidence
      tags:
      - Evidence
      summary: Post a report, or several findings from one source
      parameters:
      - name: case_id
        in: path
        required: true
        schema:
          type: string
        example: order-1042
      description: 'Findings are applied all or nothing, with one decision. The same `id`, or the same
        `Idempotency-Key` header, with the same content returns the first reply with 200.


        Roles: reporter, reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvidenceDocument'
            example:
              policy: card-fraud
              test: velocity
              result: positive
              source: gateway
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EvidenceReply'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EvidenceReply'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '410':
          $ref: '#/components/responses/410'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    get:
      operationId: list_evidence
      tags:
      - Evidence
      summary: List a case's reports
      parameters:
      - name: case_id
        in: path
        required: true
        schema:
          type: string
        example: order-1042
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      description: '`status` and `flags` are as they are now. `applied_ratio` is as it was on arrival.


        Roles: auditor, reporter, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ListedReportPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/evidence/batch:
    post:
      operationId: post_evidence_batch
      tags:
      - Evidence
      summary: Post evidence for many cases
      parameters: []
      description: 'Replies are in order, each with its own `status`. A bad item fails alone.


        Roles: reporter, reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvidenceBatchDocument'
            example:
              items:
              - case: order-1042
                id: event-1
                policy: card-fraud
                test: velocity
                result: positive
                source: gateway
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EvidenceReplyBatch'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/cases/{case_id}/evidence/{report_id}/retraction:
    post:
      operationId: retract_report
      tags:
      - Evidence
      summary: Withdraw a report
      parameters:
      - name: case_id
        in: path
        required: true
        schema:
          type: string
        example: order-1042
      - name: report_id
        in: path
        required: true
        schema:
          type: string
      description: 'A reporter may withdraw only those that its own key sent.


        Roles: reporter, reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RetractionDocument'
            example:
              reason: Sent for the wrong order
              with_copies: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RetractionReply'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RetractionReply'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/retractions:
    post:
      operationId: retract_in_bulk
      tags:
      - Evidence
      summary: Withdraw reports across cases
      parameters: []
      description: 'Roles: reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BulkRetractionDocument'
            example:
              source: gauge-7
              reason: Found out of calibration
              dry_run: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BulkReply'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/reweighings:
    post:
      operationId: reweigh
      tags:
      - Evidence
      summary: Move cases to the current versions of their policy and tests
      parameters: []
      description: 'Roles: admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReweighingDocument'
            example:
              test: velocity
              reason: Ratios revised
              dry_run: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BulkReply'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/cases:
    post:
      operationId: open_case
      tags:
      - Cases
      summary: Open a case
      parameters: []
      description: 'A report that names a policy opens its case by itself, so this is needed only for
        a prior of the case''s own, or for details.


        Roles: reporter, reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewCaseDocument'
            example:
              id: order-1042
              policy: card-fraud
              details:
                amount: 249.9
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Case'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Case'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '409':
          $ref: '#/components/responses/409'
        '410':
          $ref: '#/components/responses/410'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    get:
      operationId: list_cases
      tags:
      - Cases
      summary: List cases
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      - in: query
        name: policy
        schema:
          type: string
        required: false
      - in: query
        name: action
        description: The action now advised.
        schema:
          type: string
        required: false
      - in: query
        name: status
        schema:
          type: string
          enum:
          - open
          - decided
          - resolved
        required: false
      - in: query
        name: flag
        description: On a standing report.
        schema:
          type: string
          enum:
          - duplicate
          - conditional
          - repeat
          - shared_cause
          - conflict
          - shared_source
          - learned
          - echo
        required: false
      - in: query
        name: test
        description: Has had a report of this test.
        schema:
          type: string
        required: false
      - in: query
        name: source
        description: Has had a report from this source.
        schema:
          type: string
        required: false
      - in: query
        name: id_prefix
        schema:
          type: string
        required: false
      - in: query
        name: min_probability
        schema:
          type: number
          minimum: 0.0
          maximum: 1.0
        required: false
      - in: query
        name: max_probability
        schema:
          type: number
          minimum: 0.0
          maximum: 1.0
        required: false
      - in: query
        name: since
        description: Opened at or after.
        schema:
          type: string
          format: date-time
        required: false
      - in: query
        name: until
        description: Opened before.
        schema:
          type: string
          format: date-time
        required: false
      - in: query
        name: order
        description: By default `probability` with a probability filter, else `newest`.
        schema:
          type: string
          enum:
          - newest
          - probability
        required: false
      description: 'Where few cases fit the filters, a page can be short or empty. Go on until `next`
        is null.


        Roles: auditor, reporter, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CasePage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/cases/{case_id}:
    get:
      operationId: get_case
      tags:
      - Cases
      summary: Read a case, now or as it stood
      parameters:
      - name: case_id
        in: path
        required: true
        schema:
          type: string
        example: order-1042
      - in: query
        name: as_of
        description: A recorded time, or a `seq`.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reporter, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Case'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/cases/{case_id}/history:
    get:
      operationId: get_history
      tags:
      - Cases
      summary: List a case's entries
      parameters:
      - name: case_id
        in: path
        required: true
        schema:
          type: string
        example: order-1042
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reporter, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StepPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/cases/{case_id}/explanation:
    get:
      operationId: explain_case
      tags:
      - Cases
      summary: Explain a case, and say which test to run next
      parameters:
      - name: case_id
        in: path
        required: true
        schema:
          type: string
        example: order-1042
      - in: query
        name: population
        description: For `frequencies`.
        schema:
          type: integer
          default: 10000
          minimum: 1
          maximum: 1000000000000
        required: false
      - in: query
        name: as_of
        description: A recorded time, or a `seq`.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reporter, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CaseExplanation'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/cases/{case_id}/decision:
    post:
      operationId: decide
      tags:
      - Cases
      summary: Record the action really taken
      parameters:
      - name: case_id
        in: path
        required: true
        schema:
          type: string
        example: order-1042
      description: 'Later evidence moves the advice, never this record.


        Roles: reporter, reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DecisionTakenDocument'
            example:
              action: allow
              seq: 3
              reason: The cardholder confirmed the order
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DecisionReply'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DecisionReply'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/cases/{case_id}/outcome:
    post:
      operationId: record_outcome
      tags:
      - Cases
      summary: Record which hypothesis was true
      parameters:
      - name: case_id
        in: path
        required: true
        schema:
          type: string
        example: order-1042
      description: 'The same outcome again changes nothing. Another corrects it, on the record. Going
        back to one that was corrected needs a `reason`, so that a late retry cannot undo the correction.


        Roles: reporter, reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OutcomeDocument'
            example:
              hypothesis: 'no'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OutcomeReply'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OutcomeReply'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/outcomes/batch:
    post:
      operationId: record_outcomes
      tags:
      - Cases
      summary: Record many outcomes
      parameters: []
      description: 'Roles: reporter, reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OutcomeBatchDocument'
            example:
              items:
              - case: order-1042
                hypothesis: 'no'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OutcomeReplyBatch'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/cases/{case_id}/erasure:
    post:
      operationId: erase_case
      tags:
      - Cases
      summary: Erase all that may identify a person
      parameters:
      - name: case_id
        in: path
        required: true
        schema:
          type: string
        example: order-1042
      description: 'The entries stay, and still verify. The reason is kept, so name nobody in it.


        Roles: admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReasonDocument'
            example:
              reason: Erasure request 2026-114
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErasureReply'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    delete:
      operationId: allow_erased_id
      tags:
      - Cases
      summary: Let the id of an erased case be used again, for a new case
      parameters:
      - name: case_id
        in: path
        required: true
        schema:
          type: string
        example: order-1042
      description: 'Roles: admin.'
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/evaluate:
    post:
      operationId: evaluate
      tags:
      - Evaluation
      summary: Weigh evidence, storing nothing
      parameters: []
      description: 'Roles: auditor, reporter, reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluationDocument'
            example:
              policy: card-fraud
              findings:
                velocity: positive
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EvaluationReply'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/evaluate/explanation:
    post:
      operationId: explain_evaluation
      tags:
      - Evaluation
      summary: Weigh and explain evidence, storing nothing
      parameters:
      - in: query
        name: population
        description: For `frequencies`.
        schema:
          type: integer
          default: 10000
          minimum: 1
          maximum: 1000000000000
        required: false
      description: 'Roles: auditor, reporter, reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluationDocument'
            example:
              policy: card-fraud
              findings:
                velocity: positive
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EvaluationExplanation'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/evaluate/batch:
    post:
      operationId: evaluate_batch
      tags:
      - Evaluation
      summary: Weigh many sets of evidence, storing nothing
      parameters: []
      description: 'Roles: auditor, reporter, reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluationBatchDocument'
            example:
              policy: card-fraud
              items:
              - findings:
                  velocity: positive
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AssessmentBatch'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/policies/{name}/calibration:
    get:
      operationId: get_calibration
      tags:
      - Learning from outcomes, and checking a policy against them
      summary: Check a policy against what happened
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: since
        description: Only cases opened at or after.
        schema:
          type: string
          format: date-time
        required: false
      - in: query
        name: until
        description: Only cases opened before.
        schema:
          type: string
          format: date-time
        required: false
      - in: query
        name: limit
        description: Of cases, newest first.
        schema:
          type: integer
          default: 10000
          minimum: 1
          maximum: 200000
        required: false
      description: 'With outcomes: a reliability table, each test''s declared against its observed accuracy,
        and the pairs of tests that agree more than the policy allows for. Without: each test''s result
        rates by source, predicted against observed.


        Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Calibration'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/policies/{name}/backtest:
    post:
      operationId: run_backtest
      tags:
      - Learning from outcomes, and checking a policy against them
      summary: Run a draft policy or draft tests over stored cases, changing nothing
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      description: '`before` is what each case was advised, and `after` what the drafts would advise.
        Evidence that came after a case''s outcome counts in neither.


        Roles: auditor, reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BacktestDocument'
            example:
              tests:
                velocity:
                  sensitivity: 0.8
                  specificity: 0.9
                  provenance:
                    reference: 2026 Q4 chargeback study
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Backtest'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/proposals:
    post:
      operationId: write_proposal
      tags:
      - Proposals, learned or written by hand
      summary: Propose a configuration. Nothing changes until it is activated
      parameters: []
      description: 'Roles: admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WrittenProposalDocument'
            example:
              tests:
                blocklist:
                  ratios:
                    hit: 30
                  provenance:
                    reference: Q4 audit
              reason: The Q4 audit found more false hits
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Review'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    get:
      operationId: list_all_proposals
      tags:
      - Proposals, learned or written by hand
      summary: List all proposals, newest first
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProposalSummaryPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/proposals/{proposal}:
    get:
      operationId: review_proposal
      tags:
      - Proposals, learned or written by hand
      summary: Read a proposal with its difference, its backtests and a verdict
      parameters:
      - name: proposal
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: since
        description: Only cases opened at or after.
        schema:
          type: string
          format: date-time
        required: false
      - in: query
        name: until
        description: Only cases opened before.
        schema:
          type: string
          format: date-time
        required: false
      - in: query
        name: limit
        description: Of cases, newest first.
        schema:
          type: integer
          default: 10000
          minimum: 1
          maximum: 200000
        required: false
      description: 'The backtests are run afresh, so this also shows how it would have done since it was
        proposed.


        Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Review'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    delete:
      operationId: delete_any_proposal
      tags:
      - Proposals, learned or written by hand
      summary: Delete a proposal, or stop its fit. What was activated stays published
      parameters:
      - name: proposal
        in: path
        required: true
        schema:
          type: string
      description: 'Roles: admin.'
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/proposals/{proposal}/activation:
    post:
      operationId: activate_any_proposal
      tags:
      - Proposals, learned or written by hand
      summary: Publish a proposal's drafts as new versions
      parameters:
      - name: proposal
        in: path
        required: true
        schema:
          type: string
      description: '409 if it is not `ready`, or if what it changes has changed since. 403 if approval
        is required and the caller is not someone other than the proposer. Existing cases keep their versions
        until they are re-weighed. Sending it again is safe.


        Roles: admin.'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProposalSummary'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProposalSummary'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/policies/{name}/proposals:
    post:
      operationId: propose
      tags:
      - Proposals, learned or written by hand
      summary: Learn tests, a prior and a joint model from outcomes
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      description: 'The fit runs in the background. Read the proposal until its `status` is `ready` or
        `refused`. Nothing changes until it is activated.


        Roles: admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ProposalDocument'
            example: {}
      responses:
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Proposal'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    get:
      operationId: list_proposals
      tags:
      - Proposals, learned or written by hand
      summary: List a policy's proposals, newest first
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProposalSummaryPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/policies/{name}/proposals/{proposal}:
    get:
      operationId: get_proposal
      tags:
      - Proposals, learned or written by hand
      summary: Read a proposal, with its report and drafts
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: proposal
        in: path
        required: true
        schema:
          type: string
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Proposal'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    delete:
      operationId: delete_proposal
      tags:
      - Proposals, learned or written by hand
      summary: Delete a proposal, or stop its fit. What was activated stays published
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: proposal
        in: path
        required: true
        schema:
          type: string
      description: 'Roles: admin.'
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/policies/{name}/proposals/{proposal}/activation:
    post:
      operationId: activate_proposal
      tags:
      - Proposals, learned or written by hand
      summary: Activate a policy's proposal
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - name: proposal
        in: path
        required: true
        schema:
          type: string
      description: 'It does the same as the call under `/v1/proposals`.


        Roles: admin.'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProposalSummary'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProposalSummary'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/policies/{name}/sources:
    get:
      operationId: get_sources
      tags:
      - How good each source is, and suspending one
      summary: Read the scoreboard of a policy's sources
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: since
        description: Only cases opened at or after.
        schema:
          type: string
          format: date-time
        required: false
      - in: query
        name: until
        description: Only cases opened before.
        schema:
          type: string
          format: date-time
        required: false
      - in: query
        name: limit
        description: Of cases, newest first.
        schema:
          type: integer
          default: 10000
          minimum: 1
          maximum: 200000
        required: false
      description: 'It has each origin''s volume, accuracy and agreement with the others, and who echoes
        whom. Cases with no outcome are judged by what the other origins said.


        Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sources'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/suspensions/{name}:
    put:
      operationId: suspend
      tags:
      - How good each source is, and suspending one
      summary: Suspend a source, an origin or a test
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      description: 'Matching reports are recorded as retracted until this is deleted. Those that are already
        stored stay as they are: `POST /v1/retractions` withdraws them.


        Roles: reviewer, admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SuspensionDocument'
            example:
              origin: bench-3
              reason: Its gauge is stuck
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suspension'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suspension'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    get:
      operationId: get_suspension
      tags:
      - How good each source is, and suspending one
      summary: Read a suspension
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suspension'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    delete:
      operationId: lift_suspension
      tags:
      - How good each source is, and suspending one
      summary: Lift a suspension. The reports that came during it stay retracted
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      description: 'Roles: reviewer, admin.'
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/suspensions:
    get:
      operationId: list_suspensions
      tags:
      - How good each source is, and suspending one
      summary: List the suspensions in force
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SuspensionPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/audit/entries:
    get:
      operationId: get_entries
      tags:
      - The audit trail
      summary: Read the sealed entries, with no gaps
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      - in: query
        name: start
        description: The first position wanted.
        schema:
          type: integer
          default: 0
          minimum: 0
          maximum: 1152921504606846976
        required: false
      description: 'To follow it as a change feed, ask again with `start` one past the last position seen.


        Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FeedItemPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/audit/checkpoint:
    get:
      operationId: get_checkpoint
      tags:
      - The audit trail
      summary: Read the latest signed checkpoint, a C2SP note
      parameters: []
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            text/plain: {}
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/audit/key:
    get:
      operationId: get_verifier_key
      tags:
      - The audit trail
      summary: Read the key that verifies checkpoints
      parameters: []
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            text/plain: {}
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/audit/proofs/inclusion:
    get:
      operationId: prove_inclusion
      tags:
      - The audit trail
      summary: Prove that an entry is in the tree (RFC 6962)
      parameters:
      - in: query
        name: position
        schema:
          type: integer
          minimum: 0
          maximum: 1152921504606846976
        required: true
      - in: query
        name: size
        description: Of the tree. The latest by default.
        schema:
          type: integer
          minimum: 1
          maximum: 1152921504606846976
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InclusionProof'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/audit/proofs/consistency:
    get:
      operationId: prove_consistency
      tags:
      - The audit trail
      summary: Prove that the tree extends an older one (RFC 6962)
      parameters:
      - in: query
        name: old_size
        schema:
          type: integer
          minimum: 1
          maximum: 1152921504606846976
        required: true
      - in: query
        name: size
        description: Of the newer tree. The latest by default.
        schema:
          type: integer
          minimum: 1
          maximum: 1152921504606846976
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConsistencyProof'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/audit/search:
    get:
      operationId: search_trail
      tags:
      - The audit trail
      summary: Search the trail, newest first
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      - in: query
        name: actor
        schema:
          type: string
        required: false
      - in: query
        name: kind
        schema:
          type: string
          enum:
          - opened
          - reported
          - retracted
          - expired
          - reweighed
          - decided
          - resolved
          - erased
          - test_published
          - policy_published
          - test_retired
          - policy_retired
          - key_created
          - key_revoked
          - webhook_created
          - webhook_deleted
          - webhook_disabled
          - webhook_enabled
          - webhook_rotated
          - erasure_lifted
          - suspended
          - suspension_lifted
        required: false
      - in: query
        name: case
        description: Its id or its token.
        schema:
          type: string
        required: false
      - in: query
        name: test
        description: Entries that publish this test, report it or take up a version.
        schema:
          type: string
        required: false
      - in: query
        name: policy
        schema:
          type: string
        required: false
      - in: query
        name: since
        description: Recorded at or after.
        schema:
          type: string
          format: date-time
        required: false
      - in: query
        name: until
        description: Recorded before.
        schema:
          type: string
          format: date-time
        required: false
      description: 'Changes to the configuration come with `before` and `after`.


        Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrailItemPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/audit/export:
    get:
      operationId: export_trail
      tags:
      - The audit trail
      summary: Stream everything, or one case, for `deciban audit verify`, or as a table for people
      parameters:
      - in: query
        name: case
        description: Its id or its token. Everything by default.
        schema:
          type: string
        required: false
      - in: query
        name: format
        schema:
          type: string
          default: jsonl
          enum:
          - jsonl
          - csv
        required: false
      - in: query
        name: old_size
        description: Adds a consistency proof from this size.
        schema:
          type: integer
          minimum: 0
          maximum: 1152921504606846976
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/jsonl: {}
            text/csv: {}
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/keys:
    post:
      operationId: create_key
      tags:
      - Keys
      summary: Make a key. Only its hash is stored
      parameters: []
      description: 'Roles: admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewKeyDocument'
            example:
              name: gateway
              role: reporter
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CreatedKey'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    get:
      operationId: list_keys
      tags:
      - Keys
      summary: List the keys in force
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/KeyPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/keys/{name}:
    delete:
      operationId: revoke_key
      tags:
      - Keys
      summary: Revoke a key, on every node, before the reply
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
      description: 'Roles: admin.'
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/webhooks:
    post:
      operationId: create_webhook
      tags:
      - Webhooks
      summary: Register a receiver of `decision.changed` events, signed as Standard Webhooks
      parameters: []
      description: 'Roles: admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewWebhookDocument'
            example:
              url: https://orders.example/hooks/deciban
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CreatedWebhook'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
    get:
      operationId: list_webhooks
      tags:
      - Webhooks
      summary: List webhooks, with their states and backlogs
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/webhooks/{webhook_id}:
    delete:
      operationId: delete_webhook
      tags:
      - Webhooks
      summary: Delete a webhook and its undelivered events
      parameters:
      - name: webhook_id
        in: path
        required: true
        schema:
          type: string
      description: 'Roles: admin.'
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/webhooks/{webhook_id}/events:
    get:
      operationId: list_undelivered
      tags:
      - Webhooks
      summary: List the events not yet delivered, with the last error of each
      parameters:
      - name: webhook_id
        in: path
        required: true
        schema:
          type: string
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next` of the previous page.
        schema:
          type: string
        required: false
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/UndeliveredEventPage'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/webhooks/{webhook_id}/retry:
    post:
      operationId: retry_events
      tags:
      - Webhooks
      summary: Enable the webhook, end any pause, and try now every event that has failed
      parameters:
      - name: webhook_id
        in: path
        required: true
        schema:
          type: string
      description: 'Roles: admin.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Retried'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /v1/webhooks/{webhook_id}/rotation:
    post:
      operationId: rotate_secret
      tags:
      - Webhooks
      summary: Replace the secret. For a while, events are signed with both the new one and the old
      parameters:
      - name: webhook_id
        in: path
        required: true
        schema:
          type: string
      description: 'Roles: admin.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RotationDocument'
            example:
              overlap: 86400
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CreatedWebhook'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
  /healthz:
    get:
      operationId: is_alive
      tags:
      - Health and metrics
      summary: Say that the process is up, without touching the database
      parameters: []
      security: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '503':
          $ref: '#/components/responses/503'
  /readyz:
    get:
      operationId: is_ready
      tags:
      - Health and metrics
      summary: Say whether a write would succeed now, and be sealed
      parameters: []
      security: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '503':
          $ref: '#/components/responses/503'
  /metrics:
    get:
      operationId: get_metrics
      tags:
      - Health and metrics
      summary: Read Prometheus metrics, summed over this node's workers
      parameters: []
      description: 'Roles: auditor, reviewer, admin.'
      responses:
        '200':
          description: OK
          content:
            text/plain: {}
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '503':
          $ref: '#/components/responses/503'
openapi: 3.1.0
components:
  schemas:
    Fault:
      type: object
      properties:
        pointer:
          type: string
          description: A JSON Pointer to the field, or to the query parameter.
        detail:
          type: string
        choices:
          type: array
          items:
            type: string
          description: 'For an unknown result: the test''s.'
      required:
      - detail
      - pointer
      additionalProperties: false
    ProblemDocument:
      type: object
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
        detail:
          type: string
        errors:
          type: array
          items:
            $ref: '#/components/schemas/Fault'
      required:
      - detail
      - errors
      - status
      - title
      - type
      additionalProperties: false
    Accuracy:
      type: object
      properties:
        sensitivity:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
        specificity:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
        ratios:
          type: object
          description: By result.
          additionalProperties:
            type: number
            exclusiveMinimum: 0
        intervals:
          type: object
          description: 95% intervals of `ratios`.
          additionalProperties:
            type: array
            items:
              type: number
              exclusiveMinimum: 0
        counts:
          type: object
          description: By result, then hypothesis.
          additionalProperties:
            type: object
            additionalProperties:
              type: integer
              minimum: 0
              maximum: 1000000000000
        likelihoods:
          type: object
          description: By result, then hypothesis.
          additionalProperties:
            type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0
              exclusiveMaximum: 1
      additionalProperties: false
    EchoDocument:
      type: object
      properties:
        origins:
          type: array
          items:
            type: string
        reason:
          type: string
      required:
      - origins
      - reason
      additionalProperties: false
    DampingDocument:
      type: object
      properties:
        scale:
          type: number
        overlap:
          type: number
          minimum: 0
          maximum: 1
        caps:
          type: object
          description: The greatest ratio that the test may give each hypothesis.
          additionalProperties:
            type: number
      required:
      - overlap
      - scale
      additionalProperties: false
    GivenDocument:
      type: object
      properties:
        test:
          type: string
        result:
          type: string
        ratios:
          type: object
          additionalProperties:
            type: number
            exclusiveMinimum: 0
        likelihoods:
          type: object
          description: In place of `ratios`.
          additionalProperties:
            type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0
              exclusiveMaximum: 1
      required:
      - result
      - test
      additionalProperties: false
    BinDocument:
      type: object
      properties:
        result:
          type: string
        below:
          type: number
          description: Exclusive. The last bin has none.
      required:
      - result
      additionalProperties: false
    ProvenanceDocument:
      type: object
      properties:
        reference:
          type: string
          description: Where the numbers came from.
        population:
          type: string
        method:
          type: string
        measured_on:
          type: string
          description: A date or period, as text.
          examples:
          - '2026-09-30'
        url:
          type: string
      required:
      - reference
      additionalProperties: false
    ResultWeight:
      type: object
      properties:
        likelihood_ratio:
          type: number
        interval:
          type:
          - array
          - 'null'
          items:
            type: number
          description: 95%.
        decibans:
          type: number
        rates:
          type:
          - object
          - 'null'
          additionalProperties:
            type: number
          description: The chance of this result under each hypothesis.
      required:
      - decibans
      - interval
      - likelihood_ratio
      - rates
      additionalProperties: false
    PublishedTest:
      type: object
      properties:
        name:
          type: string
        version:
          type: integer
        published_at:
          type: string
          format: date-time
        published_by:
          type: string
          description: If it was proposed, who approved it.
        proposed_by:
          type:
          - string
          - 'null'
        reason:
          type:
          - string
          - 'null'
        sensitivity:
          type: number
        specificity:
          type: number
        ratios:
          type: object
          additionalProperties:
            type: number
        intervals:
          type: object
          additionalProperties:
            type: array
            items:
              type: number
        counts:
          type: object
          additionalProperties:
            type: object
            additionalProperties:
              type: integer
        likelihoods:
          type: object
          additionalProperties:
            type: object
            additionalProperties:
              type: number
        origins:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Accuracy'
        echoes:
          type: array
          items:
            $ref: '#/components/schemas/EchoDocument'
        damping:
          $ref: '#/components/schemas/DampingDocument'
        given:
          type: array
          items:
            $ref: '#/components/schemas/GivenDocument'
        bins:
          type: array
          items:
            $ref: '#/components/schemas/BinDocument'
        expires_after:
          type: number
        detects:
          type: string
        provenance:
          $ref: '#/components/schemas/ProvenanceDocument'
        hypotheses:
          type: array
          items:
            type: string
        repeat_overlap:
          type: number
        latest_wins:
          type: boolean
        policy:
          type:
          - string
          - 'null'
          description: Null if it is shared. Otherwise the version is that policy's.
        results:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ResultWeight'
      required:
      - hypotheses
      - latest_wins
      - name
      - policy
      - proposed_by
      - provenance
      - published_at
      - published_by
      - reason
      - repeat_overlap
      - results
      - version
      additionalProperties: false
    TestDocument:
      type: object
      properties:
        sensitivity:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
        specificity:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
        ratios:
          type: object
          description: By result.
          additionalProperties:
            type: number
            exclusiveMinimum: 0
        intervals:
          type: object
          description: 95% intervals of `ratios`.
          additionalProperties:
            type: array
            items:
              type: number
              exclusiveMinimum: 0
        counts:
          type: object
          description: By result, then hypothesis.
          additionalProperties:
            type: object
            additionalProperties:
              type: integer
              minimum: 0
              maximum: 1000000000000
        likelihoods:
          type: object
          description: By result, then hypothesis.
          additionalProperties:
            type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0
              exclusiveMaximum: 1
        provenance:
          $ref: '#/components/schemas/ProvenanceDocument'
        hypotheses:
          type: array
          items:
            type: string
        repeat_overlap:
          type: number
          default: 1.0
          minimum: 0
          maximum: 1
          description: How much a further observation repeats the others.
        given:
          type: array
          description: This test's ratios once another finding stands.
          items:
            $ref: '#/components/schemas/GivenDocument'
        bins:
          type: array
          description: For a numeric `value`.
          items:
            $ref: '#/components/schemas/BinDocument'
        latest_wins:
          type: boolean
          default: false
          description: Of one origin's reports, only the latest stands.
        expires_after:
          type: number
          description: Seconds after `observed_at` at which a report stops counting.
        detects:
          type: string
          description: 'For a `yes`/`no` test: the hypothesis that `yes` stands for.'
        origins:
          type: object
          description: The accuracy of each origin that has its own. These names are public.
          additionalProperties:
            $ref: '#/components/schemas/Accuracy'
        echoes:
          type: array
          description: Groups of origins that count as one. These names are public.
          items:
            $ref: '#/components/schemas/EchoDocument'
        damping:
          $ref: '#/components/schemas/DampingDocument'
      required:
      - provenance
      additionalProperties: false
    PriorDocument:
      type: object
      properties:
        probabilities:
          type: object
          additionalProperties:
            type: number
            exclusiveMinimum: 0
            exclusiveMaximum: 1
        low:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
        high:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
        probability:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
        basis:
          type: string
          description: What justifies this prior.
      required:
      - basis
      additionalProperties: false
    ThresholdDocument:
      type: object
      properties:
        action:
          type: string
        probability:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
        hypothesis:
          type: string
          description: The first, by default.
      required:
      - action
      - probability
      additionalProperties: false
    GroupDocument:
      type: object
      properties:
        name:
          type: string
        tests:
          type: array
          items:
            type: string
        overlap:
          type: number
          minimum: 0
          maximum: 1
        reason:
          type: string
      required:
      - name
      - overlap
      - reason
      - tests
      additionalProperties: false
    PolicyTestDocument:
      type: object
      properties:
        sensitivity:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
        specificity:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
        ratios:
          type: object
          description: By result.
          additionalProperties:
            type: number
            exclusiveMinimum: 0
        intervals:
          type: object
          description: 95% intervals of `ratios`.
          additionalProperties:
            type: array
            items:
              type: number
              exclusiveMinimum: 0
        counts:
          type: object
          description: By result, then hypothesis.
          additionalProperties:
            type: object
            additionalProperties:
              type: integer
              minimum: 0
              maximum: 1000000000000
        likelihoods:
          type: object
          description: By result, then hypothesis.
          additionalProperties:
            type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0
              exclusiveMaximum: 1
        provenance:
          $ref: '#/components/schemas/ProvenanceDocument'
        hypotheses:
          type: array
          items:
            type: string
        repeat_overlap:
          type: number
          default: 1.0
          minimum: 0
          maximum: 1
          description: How much a further observation repeats the others.
        given:
          type: array
          description: This test's ratios once another finding stands.
          items:
            $ref: '#/components/schemas/GivenDocument'
        bins:
          type: array
          description: For a numeric `value`.
          items:
            $ref: '#/components/schemas/BinDocument'
        latest_wins:
          type: boolean
          default: false
          description: Of one origin's reports, only the latest stands.
        expires_after:
          type: number
          description: Seconds after `observed_at` at which a report stops counting.
        detects:
          type: string
          description: 'For a `yes`/`no` test: the hypothesis that `yes` stands for.'
        origins:
          type: object
          description: The accuracy of each origin that has its own. These names are public.
          additionalProperties:
            $ref: '#/components/schemas/Accuracy'
        echoes:
          type: array
          description: Groups of origins that count as one. These names are public.
          items:
            $ref: '#/components/schemas/EchoDocument'
        damping:
          $ref: '#/components/schemas/DampingDocument'
        learned:
          type: boolean
          description: Whether a proposal wrote it. See `joint`.
        cost:
          type: number
        if_absent:
          type: string
          description: The result assumed while no report of the test stands.
        required:
          type: boolean
          description: Until it has a conclusive result, `on_incomplete` is taken.
      additionalProperties: false
    JointFindingDocument:
      type: object
      properties:
        test:
          type: string
        result:
          type: string
        alone:
          type: array
          items:
            type: number
          description: Its log-likelihood under each hypothesis.
      required:
      - alone
      - result
      - test
      additionalProperties: false
    JointLayerDocument:
      type: object
      properties:
        weights:
          type: array
          items:
            type: array
            items:
              type: array
              items:
                type: number
          description: Whole numbers, by network, input and output.
        scale:
          type: number
          description: Multiplies the weights.
        biases:
          type: array
          items:
            type: array
            items:
              type: number
          description: By network and output.
      required:
      - biases
      - scale
      - weights
      additionalProperties: false
    JointDocument:
      type: object
      properties:
        hypotheses:
          type: array
          items:
            type: string
        findings:
          type: array
          items:
            $ref: '#/components/schemas/JointFindingDocument'
        shares:
          type: array
          items:
            type: number
          description: What 1, 2, … (up to 500) findings keep of their plain sum.
        layers:
          type: array
          items:
            $ref: '#/components/schemas/JointLayerDocument'
        base_rates:
          type: array
          items:
            type: number
          description: Each hypothesis's share of the cases learned from.
        tail:
          type: number
          description: What is kept of the log-odds beyond 98%.
      required:
      - base_rates
      - findings
      - hypotheses
      - layers
      - shares
      - tail
      additionalProperties: false
    PolicyDocument:
      type: object
      properties:
        hypotheses:
          type: array
          items:
            type: string
        prior:
          $ref: '#/components/schemas/PriorDocument'
        segments:
          type: object
          description: Priors by reference group.
          additionalProperties:
            $ref: '#/components/schemas/PriorDocument'
        default_action:
          type: string
        thresholds:
          type: array
          items:
            $ref: '#/components/schemas/ThresholdDocument'
        costs:
          type: object
          description: By action, then hypothesis.
          additionalProperties:
            type: object
            additionalProperties:
              type: number
        on_conflict:
          type: string
          description: Replaces `default_action` while a test contradicts itself.
        on_incomplete:
          type: string
          description: Replaces `default_action` while a `required` test has no conclusive result.
        groups:
          type: array
          items:
            $ref: '#/components/schemas/GroupDocument'
        independent_sources:
          type: array
          items:
            type: string
        tests:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/PolicyTestDocument'
        joint:
          description: Left out of a configuration, what was learned stays. Null drops it.
          anyOf:
          - $ref: '#/components/schemas/JointDocument'
          - type: 'null'
      required:
      - prior
      additionalProperties: false
    DryRun:
      type: object
      properties:
        changed:
          type: boolean
        before:
          anyOf:
          - $ref: '#/components/schemas/TestDocument'
          - $ref: '#/components/schemas/PolicyDocument'
          - type: 'null'
        after:
          anyOf:
          - $ref: '#/components/schemas/TestDocument'
          - $ref: '#/components/schemas/PolicyDocument'
          - type: 'null'
          description: Null if it is retired.
      required:
      - after
      - before
      - changed
      additionalProperties: false
    SentTestDocument:
      type: object
      properties:
        sensitivity:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
        specificity:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
        ratios:
          type: object
          description: By result.
          additionalProperties:
            type: number
            exclusiveMinimum: 0
        intervals:
          type: object
          description: 95% intervals of `ratios`.
          additionalProperties:
            type: array
            items:
              type: number
              exclusiveMinimum: 0
        counts:
          type: object
          description: By result, then hypothesis.
          additionalProperties:
            type: object
            additionalProperties:
              type: integer
              minimum: 0
              maximum: 1000000000000
        likelihoods:
          type: object
          description: By result, then hypothesis.
          additionalProperties:
            type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0
              exclusiveMaximum: 1
        provenance:
          $ref: '#/components/schemas/ProvenanceDocument'
        hypotheses:
          type: array
          items:
            type: string
        repeat_overlap:
          type: number
          default: 1.0
          minimum: 0
          maximum: 1
          description: How much a further observation repeats the others.
        given:
          type: array
          description: This test's ratios once another finding stands.
          items:
            $ref: '#/components/schemas/GivenDocument'
        bins:
          type: array
          description: For a numeric `value`.
          items:
            $ref: '#/components/schemas/BinDocument'
        latest_wins:
          type: boolean
          default: false
          description: Of one origin's reports, only the latest stands.
        expires_after:
          type: number
          description: Seconds after `observed_at` at which a report stops counting.
        detects:
          type: string
          description: 'For a `yes`/`no` test: the hypothesis that `yes` stands for.'
        origins:
          type: object
          description: The accuracy of each origin that has its own. These names are public.
          additionalProperties:
            $ref: '#/components/schemas/Accuracy'
        echoes:
          type: array
          description: Groups of origins that count as one. These names are public.
          items:
            $ref: '#/components/schemas/EchoDocument'
        damping:
          $ref: '#/components/schemas/DampingDocument'
        reason:
          type: string
          description: Why. The trail keeps it, and it cannot be erased.
      required:
      - provenance
      additionalProperties: false
    PublishedTestPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/PublishedTest'
        next:
          type:
          - string
          - 'null'
          description: Send it as `cursor`. Only null means that the list has ended.
      required:
      - items
      - next
      additionalProperties: false
    PublishedPolicy:
      type: object
      properties:
        name:
          type: string
        version:
          type: integer
        published_at:
          type: string
          format: date-time
        published_by:
          type: string
          description: If it was proposed, who approved it.
        proposed_by:
          type:
          - string
          - 'null'
        reason:
          type:
          - string
          - 'null'
        hypotheses:
          type: array
          items:
            type: string
        prior:
          $ref: '#/components/schemas/PriorDocument'
        segments:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/PriorDocument'
        default_action:
          type: string
        thresholds:
          type: array
          items:
            $ref: '#/components/schemas/ThresholdDocument'
        costs:
          type: object
          additionalProperties:
            type: object
            additionalProperties:
              type: number
        on_conflict:
          type: string
        on_incomplete:
          type: string
        groups:
          type: array
          items:
            $ref: '#/components/schemas/GroupDocument'
        independent_sources:
          type: array
          items:
            type: string
        tests:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/PolicyTestDocument'
        joint:
          anyOf:
          - $ref: '#/components/schemas/JointDocument'
          - type: 'null'
      required:
      - hypotheses
      - name
      - prior
      - proposed_by
      - published_at
      - published_by
      - reason
      - version
      additionalProperties: false
    SentPolicyDocument:
      type: object
      properties:
        hypotheses:
          type: array
          items:
            type: string
        prior:
          $ref: '#/components/schemas/PriorDocument'
        segments:
          type: object
          description: Priors by reference group.
          additionalProperties:
            $ref: '#/components/schemas/PriorDocument'
        default_action:
          type: string
        thresholds:
          type: array
          items:
            $ref: '#/components/schemas/ThresholdDocument'
        costs:
          type: object
          description: By action, then hypothesis.
          additionalProperties:
            type: object
            additionalProperties:
              type: number
        on_conflict:
          type: string
          description: Replaces `default_action` while a test contradicts itself.
        on_incomplete:
          type: string
          description: Replaces `default_action` while a `required` test has no conclusive result.
        groups:
          type: array
          items:
            $ref: '#/components/schemas/GroupDocument'
        independent_sources:
          type: array
          items:
            type: string
        tests:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/PolicyTestDocument'
        joint:
          description: Left out of a configuration, what was learned stays. Null drops it.
          anyOf:
          - $ref: '#/components/schemas/JointDocument'
          - type: 'null'
        reason:
          type: string
          description: Why. The trail keeps it, and it cannot be erased.
      required:
      - prior
      additionalProperties: false
    PublishedPolicyPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/PublishedPolicy'
        next:
          type:
          - string
          - 'null'
          description: Send it as `cursor`. Only null means that the list has ended.
      required:
      - items
      - next
      additionalProperties: false
    ResultPower:
      type: object
      properties:
        likelihood_ratio:
          type: number
        interval:
          type:
          - array
          - 'null'
          items:
            type: number
          description: 95%.
        decibans:
          type: number
        rates:
          type:
          - object
          - 'null'
          additionalProperties:
            type: number
          description: The chance of this result under each hypothesis.
        probability:
          type:
          - number
          - 'null'
          description: After this result, from the prior.
        probabilities:
          type:
          - object
          - 'null'
          additionalProperties:
            type: number
        independent_needed:
          type:
          - integer
          - 'null'
          description: To reach the threshold. Null if none would.
        rate_intervals:
          type:
          - object
          - 'null'
          additionalProperties:
            type: array
            items:
              type: number
          description: Clopper-Pearson, 95%, from counts.
      required:
      - decibans
      - independent_needed
      - interval
      - likelihood_ratio
      - probabilities
      - probability
      - rate_intervals
      - rates
      additionalProperties: false
    TestExplanation:
      type: object
      properties:
        results:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ResultPower'
        positive_predictive_value:
          type:
          - number
          - 'null'
        negative_predictive_value:
          type:
          - number
          - 'null'
        positives_needed:
          type:
          - integer
          - 'null'
          description: Independent ones, to reach the threshold.
        worth_testing_between:
          type:
          - array
          - 'null'
          items:
            type: number
          description: Priors at which it can change the action.
        name:
          type: string
        version:
          type: integer
        prior:
          type:
          - number
          - 'null'
        threshold:
          type:
          - number
          - 'null'
      required:
      - name
      - negative_predictive_value
      - positive_predictive_value
      - positives_needed
      - prior
      - results
      - threshold
      - version
      - worth_testing_between
      additionalProperties: false
    ChangedTest:
      type: object
      properties:
        test:
          type: string
        was:
          type: integer
          description: Its version then.
        now:
          type:
          - integer
          - 'null'
          description: Null if it is retired.
      required:
      - now
      - test
      - was
      additionalProperties: false
    Rollback:
      type: object
      properties:
        changed:
          type: boolean
        before:
          anyOf:
          - $ref: '#/components/schemas/TestDocument'
          - $ref: '#/components/schemas/PolicyDocument'
          - type: 'null'
        after:
          anyOf:
          - $ref: '#/components/schemas/TestDocument'
          - $ref: '#/components/schemas/PolicyDocument'
          - type: 'null'
          description: Null if it is retired.
        kind:
          type: string
          enum:
          - test
          - policy
        name:
          type: string
        version:
          type: integer
          description: Its last, afterwards.
        changed_tests:
          type: array
          items:
            $ref: '#/components/schemas/ChangedTest'
          description: Shared tests that have changed since. Unless `current_tests` was sent, the new
            version has each as it was then, as a test of its own.
      required:
      - after
      - before
      - changed
      - changed_tests
      - kind
      - name
      - version
      additionalProperties: false
    RollbackDocument:
      type: object
      properties:
        to:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: The version to publish again.
        reason:
          type: string
          description: Why. The trail keeps it, and it cannot be erased.
        current_tests:
          type: boolean
          default: false
          description: Use the shared tests as they are now, and not as they were.
      required:
      - to
      additionalProperties: false
    Applied:
      type: object
      properties:
        changed:
          type: boolean
        before:
          anyOf:
          - $ref: '#/components/schemas/TestDocument'
          - $ref: '#/components/schemas/PolicyDocument'
          - type: 'null'
        after:
          anyOf:
          - $ref: '#/components/schemas/TestDocument'
          - $ref: '#/components/schemas/PolicyDocument'
          - type: 'null'
          description: Null if it is retired.
        kind:
          type: string
          enum:
          - test
          - policy
        name:
          type: string
        version:
          type: integer
          description: Its last, afterwards.
      required:
      - after
      - before
      - changed
      - kind
      - name
      - version
      additionalProperties: false
    ConfigurationReply:
      type: object
      properties:
        dry_run:
          type: boolean
        etag:
          type: string
          description: As in the header. Send that of a dry run in `If-Match`.
        items:
          type: array
          items:
            $ref: '#/components/schemas/Applied'
      required:
      - dry_run
      - etag
      - items
      additionalProperties: false
    RetiringDocument:
      type: object
      properties:
        tests:
          type: array
          items:
            type: string
        policies:
          type: array
          items:
            type: string
      additionalProperties: false
    ConfigurationDocument:
      type: object
      properties:
        tests:
          type: object
          description: By name.
          additionalProperties:
            $ref: '#/components/schemas/TestDocument'
        policies:
          type: object
          description: By name.
          additionalProperties:
            $ref: '#/components/schemas/PolicyDocument'
        retire:
          $ref: '#/components/schemas/RetiringDocument'
        reason:
          type: string
          description: Why. The trail keeps it, and it cannot be erased.
      additionalProperties: false
    Configuration:
      type: object
      properties:
        tests:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/TestDocument'
        policies:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/PolicyDocument'
      required:
      - policies
      - tests
      additionalProperties: false
    Decision:
      type: object
      properties:
        action:
          type: string
        threshold:
          type:
          - number
          - 'null'
          description: The threshold reached, if one was.
        robust:
          type:
          - boolean
          - 'null'
          description: Whether the action is the same over the whole `range`.
        hypothesis:
          type: string
          description: The threshold's, where that is not obvious.
        conflict:
          type: boolean
          description: Present when the action is the policy's `on_conflict`.
        incomplete:
          type: array
          items:
            type: string
          description: The required tests still missing, when the action is `on_incomplete`.
      required:
      - action
      - robust
      - threshold
      additionalProperties: false
    CaseSummary:
      type: object
      properties:
        probability:
          type: number
          description: Of the first hypothesis.
        log_odds:
          type: number
          description: Natural.
        probabilities:
          type: object
          additionalProperties:
            type: number
        range:
          type:
          - array
          - 'null'
          items:
            type: number
          description: Null where no uncertainty was stated.
        naive_probability:
          type: number
          description: What multiplying every standing report would give.
        decision:
          $ref: '#/components/schemas/Decision'
        assumed:
          type: object
          additionalProperties:
            type: string
          description: The results that `if_absent` supplies, by test.
        id:
          type: string
        policy:
          type: string
        policy_version:
          type: integer
        status:
          type: string
          enum:
          - open
          - decided
          - resolved
        seq:
          type: integer
          description: Of its last entry.
      required:
      - assumed
      - decision
      - id
      - log_odds
      - naive_probability
      - policy
      - policy_version
      - probabilities
      - probability
      - range
      - seq
      - status
      additionalProperties: false
    Receipt:
      type: object
      properties:
        seq:
          type: integer
        hash:
          type: string
          description: SHA-256 of the entry.
      required:
      - hash
      - seq
      additionalProperties: false
    Flag:
      type: object
      properties:
        kind:
          type: string
          enum:
          - duplicate
          - conditional
          - repeat
          - shared_cause
          - conflict
          - shared_source
          - learned
          - echo
          - withdrawn
          - suspended
        related:
          type: string
          description: The id of an earlier report.
        message:
          type: string
      required:
      - kind
      - message
      - related
      additionalProperties: false
    WeighedReport:
      type: object
      properties:
        id:
          type: string
        test:
          type: string
        test_version:
          type: integer
        own_test:
          type: boolean
          description: The policy defines it, and the version is the policy's.
        result:
          type: string
        value:
          type: number
        source:
          type: string
        origin:
          type: string
        sample:
          type: string
        observed_at:
          type: string
          format: date-time
        details:
          type: object
          additionalProperties: {}
        status:
          type: string
          enum:
          - standing
          - superseded
          - expired
          - retracted
        likelihood_ratio:
          type: number
        applied_ratio:
          type: number
          description: Odds after its arrival over odds before.
        flags:
          type: array
          items:
            $ref: '#/components/schemas/Flag'
      required:
      - applied_ratio
      - flags
      - id
      - likelihood_ratio
      - origin
      - result
      - source
      - status
      - test
      - test_version
      additionalProperties: false
    EvidenceReply:
      type: object
      properties:
        case:
          $ref: '#/components/schemas/CaseSummary'
        receipt:
          $ref: '#/components/schemas/Receipt'
        reports:
          type: array
          items:
            $ref: '#/components/schemas/WeighedReport'
      required:
      - case
      - receipt
      - reports
      additionalProperties: false
    EvidenceDocument:
      type: object
      properties:
        id:
          type: string
          description: Makes a retry safe. It need only be unique within the case.
        test:
          type: string
        result:
          type: string
        value:
          type: number
          description: In place of `result`, for a test with `bins`.
        findings:
          type: object
          description: Several results from one source, by test.
          examples:
          - velocity: positive
          additionalProperties:
            type:
            - string
            - number
        source:
          type: string
          description: Who says so. The key's name by default.
        origin:
          type: string
          description: Who measured it. The source by default.
        sample:
          type: string
          description: Which of its origin's measurements it is. Give a retest its own.
        observed_at:
          type: string
          format: date-time
        details:
          type: object
          additionalProperties: {}
        policy:
          type: string
          description: Opens the case if it is new.
        segment:
          type: string
          description: The segment in which a new case opens.
      additionalProperties: false
    ListedReport:
      type: object
      properties:
        id:
          type: string
        test:
          type: string
        test_version:
          type: integer
        own_test:
          type: boolean
          description: The policy defines it, and the version is the policy's.
        result:
          type: string
        value:
          type: number
        source:
          type: string
        origin:
          type: string
        sample:
          type: string
        observed_at:
          type: string
          format: date-time
        details:
          type: object
          additionalProperties: {}
        status:
          type: string
          enum:
          - standing
          - superseded
          - expired
          - retracted
        likelihood_ratio:
          type: number
        applied_ratio:
          type: number
          description: Odds after its arrival over odds before.
        flags:
          type: array
          items:
            $ref: '#/components/schemas/Flag'
        seq:
          type: integer
        recorded_at:
          type: string
          format: date-time
        actor:
          type: string
        number:
          type: integer
          description: Its stand-in in the trail.
      required:
      - actor
      - applied_ratio
      - flags
      - id
      - likelihood_ratio
      - number
      - origin
      - recorded_at
      - result
      - seq
      - source
      - status
      - test
      - test_version
      additionalProperties: false
    ListedReportPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/ListedReport'
        next:
          type:
          - string
          - 'null'
          description: Send it as `cursor`. Only null means that the list has ended.
      required:
      - items
      - next
      additionalProperties: false
    EvidenceReplyItem:
      type: object
      properties:
        case:
          $ref: '#/components/schemas/CaseSummary'
        receipt:
          $ref: '#/components/schemas/Receipt'
        reports:
          type: array
          items:
            $ref: '#/components/schemas/WeighedReport'
        status:
          type: integer
      required:
      - case
      - receipt
      - reports
      - status
      additionalProperties: false
    EvidenceReplyBatch:
      type: object
      properties:
        items:
          type: array
          items:
            anyOf:
            - $ref: '#/components/schemas/EvidenceReplyItem'
            - $ref: '#/components/schemas/ProblemDocument'
      required:
      - items
      additionalProperties: false
    EvidenceItemDocument:
      type: object
      properties:
        id:
          type: string
          description: Makes a retry safe. It need only be unique within the case.
        test:
          type: string
        result:
          type: string
        value:
          type: number
          description: In place of `result`, for a test with `bins`.
        findings:
          type: object
          description: Several results from one source, by test.
          examples:
          - velocity: positive
          additionalProperties:
            type:
            - string
            - number
        source:
          type: string
          description: Who says so. The key's name by default.
        origin:
          type: string
          description: Who measured it. The source by default.
        sample:
          type: string
          description: Which of its origin's measurements it is. Give a retest its own.
        observed_at:
          type: string
          format: date-time
        details:
          type: object
          additionalProperties: {}
        policy:
          type: string
          description: Opens the case if it is new.
        segment:
          type: string
          description: The segment in which a new case opens.
        case:
          type: string
      required:
      - case
      additionalProperties: false
    EvidenceBatchDocument:
      type: object
      properties:
        items:
          type: array
          maxItems: 10000
          items:
            $ref: '#/components/schemas/EvidenceItemDocument'
      required:
      - items
      additionalProperties: false
    RetractionReply:
      type: object
      properties:
        case:
          $ref: '#/components/schemas/CaseSummary'
        receipt:
          $ref: '#/components/schemas/Receipt'
        retracted:
          type: array
          items:
            type: string
        copies_standing:
          type: integer
        assumed:
          type:
          - string
          - 'null'
          description: The result now assumed for the test.
        message:
          type: string
      required:
      - assumed
      - case
      - copies_standing
      - message
      - receipt
      - retracted
      additionalProperties: false
    RetractionDocument:
      type: object
      properties:
        reason:
          type: string
        with_copies:
          type: boolean
          default: false
          description: Withdraw the whole observation, and any later copy.
      required:
      - reason
      additionalProperties: false
    Skip:
      type: object
      properties:
        case:
          type: string
        reason:
          type: string
      required:
      - case
      - reason
      additionalProperties: false
    Advice:
      type: object
      properties:
        action:
          type: string
        probability:
          type: number
      required:
      - action
      - probability
      additionalProperties: false
    ChangedDecision:
      type: object
      properties:
        case:
          type: string
        status:
          type: string
          enum:
          - open
          - decided
          - resolved
        before:
          $ref: '#/components/schemas/Advice'
        after:
          $ref: '#/components/schemas/Advice'
      required:
      - after
      - before
      - case
      - status
      additionalProperties: false
    BulkReply:
      type: object
      properties:
        cases:
          type: integer
        reports:
          type: integer
        skipped:
          type: integer
          description: Cases that cannot move to the current versions.
        skipped_examples:
          type: array
          items:
            $ref: '#/components/schemas/Skip'
        complete:
          type: boolean
        problem:
          $ref: '#/components/schemas/ProblemDocument'
        dry_run:
          type: boolean
        changes:
          type: array
          items:
            $ref: '#/components/schemas/ChangedDecision'
          description: Every case whose action changes.
      required:
      - cases
      - changes
      - complete
      - dry_run
      - reports
      - skipped
      - skipped_examples
      additionalProperties: false
    BulkRetractionDocument:
      type: object
      properties:
        reason:
          type: string
        dry_run:
          type: boolean
          default: false
          description: List what would change, and change nothing.
        policy:
          type: string
          description: Only this policy's cases.
        test:
          type: string
        source:
          type: string
        origin:
          type: string
        observed_from:
          type: string
          format: date-time
          description: Inclusive.
        observed_to:
          type: string
          format: date-time
          description: Exclusive.
      required:
      - reason
      additionalProperties: false
    ReweighingDocument:
      type: object
      properties:
        reason:
          type: string
        dry_run:
          type: boolean
          default: false
          description: List what would change, and change nothing.
        policy:
          type: string
          description: Only this policy's cases.
        test:
          type: string
          description: Only cases on an older version of this test.
        case:
          type: string
        status:
          type: string
          enum:
          - open
          - decided
          - resolved
      required:
      - reason
      additionalProperties: false
    Decided:
      type: object
      properties:
        action:
          type: string
        advice:
          type: string
        seen_seq:
          type: integer
        reason:
          type:
          - string
          - 'null'
        by:
          type:
          - string
          - 'null'
        actor:
          type: string
        recorded_at:
          type: string
          format: date-time
      required:
      - action
      - actor
      - advice
      - by
      - reason
      - recorded_at
      - seen_seq
      additionalProperties: false
    Case:
      type: object
      properties:
        probability:
          type: number
          description: Of the first hypothesis.
        log_odds:
          type: number
          description: Natural.
        probabilities:
          type: object
          additionalProperties:
            type: number
        range:
          type:
          - array
          - 'null'
          items:
            type: number
          description: Null where no uncertainty was stated.
        naive_probability:
          type: number
          description: What multiplying every standing report would give.
        decision:
          $ref: '#/components/schemas/Decision'
        assumed:
          type: object
          additionalProperties:
            type: string
          description: The results that `if_absent` supplies, by test.
        id:
          type: string
        policy:
          type: string
        policy_version:
          type: integer
        status:
          type: string
          enum:
          - open
          - decided
          - resolved
        seq:
          type: integer
          description: Of its last entry.
        rules:
          type: integer
          description: The version of the weighing rules that it is under.
        flags:
          type: array
          items:
            type: string
            enum:
            - duplicate
            - conditional
            - repeat
            - shared_cause
            - conflict
            - shared_source
            - learned
            - echo
            - withdrawn
            - suspended
        report_count:
          type: integer
        segment:
          type:
          - string
          - 'null'
        prior:
          anyOf:
          - $ref: '#/components/schemas/PriorDocument'
          - type: 'null'
          description: Its own, if it brought one.
        details:
          type:
          - object
          - 'null'
          additionalProperties: {}
        decided:
          anyOf:
          - $ref: '#/components/schemas/Decided'
          - type: 'null'
        outcome:
          type:
          - string
          - 'null'
        token:
          type: string
          description: Stands for the case in the trail.
        opened_at:
          type: string
          format: date-time
        updated_at:
          type: string
          format: date-time
      required:
      - assumed
      - decided
      - decision
      - details
      - flags
      - id
      - log_odds
      - naive_probability
      - opened_at
      - outcome
      - policy
      - policy_version
      - prior
      - probabilities
      - probability
      - range
      - report_count
      - rules
      - segment
      - seq
      - status
      - token
      - updated_at
      additionalProperties: false
    NewCaseDocument:
      type: object
      properties:
        segment:
          type: string
          description: Takes the policy's prior for this reference group.
        prior:
          description: In place of the policy's.
          $ref: '#/components/schemas/PriorDocument'
        id:
          type: string
          description: Your own. One is made if you send none.
        policy:
          type: string
        details:
          type: object
          additionalProperties: {}
      required:
      - policy
      additionalProperties: false
    CasePage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Case'
        next:
          type:
          - string
          - 'null'
          description: Send it as `cursor`. Only null means that the list has ended.
      required:
      - items
      - next
      additionalProperties: false
    PriorNumbers:
      type: object
      properties:
        probabilities:
          type: object
          additionalProperties:
            type: number
        low:
          type: number
        high:
          type: number
        probability:
          type: number
      required: []
      additionalProperties: false
    Step:
      type: object
      properties:
        seq:
          type: integer
        kind:
          type: string
        recorded_at:
          type: string
          format: date-time
        actor:
          type: string
        hash:
          type: string
        previous:
          type:
          - string
          - 'null'
        position:
          type:
          - integer
          - 'null'
          description: In the log. Null until it is sealed.
        probability_before:
          type:
          - number
          - 'null'
        probability_after:
          type: number
        log_odds_after:
          type: number
        applied_ratio:
          type:
          - number
          - 'null'
        action_before:
          type:
          - string
          - 'null'
        decision:
          $ref: '#/components/schemas/Decision'
        status:
          type: string
          enum:
          - open
          - decided
          - resolved
        rules:
          type: integer
          description: The version of the weighing rules.
        policy:
          type: string
        policy_version:
          type: integer
        default_action:
          type: string
        thresholds:
          type: array
          items:
            $ref: '#/components/schemas/ThresholdDocument'
        segment:
          type:
          - string
          - 'null'
        prior:
          $ref: '#/components/schemas/PriorNumbers'
        details:
          type: object
          additionalProperties: {}
        tests:
          type: object
          additionalProperties:
            type: integer
          description: Versions taken up.
        reports:
          type: array
          items:
            $ref: '#/components/schemas/WeighedReport'
        report_ids:
          type: array
          items:
            type: string
          description: Retracted or expired.
        reason:
          type:
          - string
          - 'null'
        action:
          type: string
        advice:
          type: string
        seen_seq:
          type: integer
        by:
          type:
          - string
          - 'null'
        hypothesis:
          type: string
      required:
      - action_before
      - actor
      - applied_ratio
      - decision
      - default_action
      - hash
      - kind
      - log_odds_after
      - policy
      - policy_version
      - position
      - previous
      - probability_after
      - probability_before
      - recorded_at
      - rules
      - seq
      - status
      - thresholds
      additionalProperties: false
    StepPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Step'
        next:
          type:
          - string
          - 'null'
          description: Send it as `cursor`. Only null means that the list has ended.
      required:
      - items
      - next
      additionalProperties: false
    PriorUsed:
      type: object
      properties:
        probability:
          type: number
        probabilities:
          type: object
          additionalProperties:
            type: number
        basis:
          type: string
      required:
      - basis
      - probabilities
      - probability
      additionalProperties: false
    Influence:
      type: object
      properties:
        report:
          type:
          - string
          - 'null'
          description: Null for an assumed result.
        test:
          type: string
        result:
          type: string
        copies:
          type: integer
        likelihood_ratio:
          type: number
        origin:
          type: string
          description: If the test gives it an accuracy of its own.
        usual_ratio:
          type: number
          description: 'With `origin`: the ratio of any other origin.'
        counted_ratio:
          type: number
          description: What is left of it after discounting.
        decibans:
          type: number
          description: Of `counted_ratio`.
        discounted_as:
          type:
          - string
          - 'null'
          description: A kind of flag, or `damped`.
        probability_without:
          type: number
        action_without:
          type: string
      required:
      - action_without
      - copies
      - counted_ratio
      - decibans
      - discounted_as
      - likelihood_ratio
      - probability_without
      - report
      - result
      - test
      additionalProperties: false
    Prospect:
      type: object
      properties:
        chance:
          type:
          - number
          - 'null'
        probability:
          type: number
        action:
          type: string
      required:
      - action
      - chance
      - probability
      additionalProperties: false
    NextTest:
      type: object
      properties:
        test:
          type: string
        value:
          type:
          - number
          - 'null'
          description: Saving less cost, or bits. Null if the test's rates are unknown.
        expected_information:
          type:
          - number
          - 'null'
          description: In bits.
        expected_saving:
          type:
          - number
          - 'null'
        cost:
          type: number
        only_repeats:
          type: boolean
        could_change_action:
          type: boolean
        results:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Prospect'
      required:
      - cost
      - could_change_action
      - expected_information
      - expected_saving
      - only_repeats
      - results
      - test
      - value
      additionalProperties: false
    CaseExplanation:
      type: object
      properties:
        probability:
          type: number
          description: Of the first hypothesis.
        log_odds:
          type: number
          description: Natural.
        probabilities:
          type: object
          additionalProperties:
            type: number
        range:
          type:
          - array
          - 'null'
          items:
            type: number
          description: Null where no uncertainty was stated.
        naive_probability:
          type: number
          description: What multiplying every standing report would give.
        decision:
          $ref: '#/components/schemas/Decision'
        assumed:
          type: object
          additionalProperties:
            type: string
          description: The results that `if_absent` supplies, by test.
        population:
          type: integer
        population_of:
          type: string
          enum:
          - all_cases
          - cases_like_this
        frequencies:
          type: object
          additionalProperties:
            type: integer
          description: The cases that look like this, by hypothesis.
        text:
          type: string
        paragraphs:
          type: array
          items:
            type: string
          description: '`text`, divided for reading.'
        prior:
          $ref: '#/components/schemas/PriorUsed'
        observations:
          type: array
          items:
            $ref: '#/components/schemas/Influence'
          description: The heaviest first.
        hangs_on:
          type: array
          items:
            $ref: '#/components/schemas/Influence'
          description: Those without which the action would differ.
        break_even_priors:
          type: object
          additionalProperties:
            type: number
          description: By action.
        expected_costs:
          type:
          - object
          - 'null'
          additionalProperties:
            type: number
        next_tests:
          type: array
          items:
            $ref: '#/components/schemas/NextTest'
          description: Best first.
        could_change_action:
          type: boolean
          description: Whether any single further result could.
        case:
          type: string
        seq:
          type: integer
        policy:
          type: string
        policy_version:
          type: integer
      required:
      - assumed
      - break_even_priors
      - case
      - could_change_action
      - decision
      - expected_costs
      - frequencies
      - hangs_on
      - log_odds
      - naive_probability
      - next_tests
      - observations
      - paragraphs
      - policy
      - policy_version
      - population
      - population_of
      - prior
      - probabilities
      - probability
      - range
      - seq
      - text
      additionalProperties: false
    DecisionReply:
      type: object
      properties:
        case:
          $ref: '#/components/schemas/CaseSummary'
        receipt:
          $ref: '#/components/schemas/Receipt'
        decided:
          $ref: '#/components/schemas/Decided'
      required:
      - case
      - decided
      - receipt
      additionalProperties: false
    DecisionTakenDocument:
      type: object
      properties:
        action:
          type: string
        seq:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: The case's `seq` as you saw it.
        reason:
          type: string
          description: Needed where the action departs from the advice.
        by:
          type: string
          description: Who decided, if not the key's holder.
      required:
      - action
      - seq
      additionalProperties: false
    OutcomeReply:
      type: object
      properties:
        case:
          $ref: '#/components/schemas/CaseSummary'
        receipt:
          $ref: '#/components/schemas/Receipt'
        outcome:
          type: string
      required:
      - case
      - outcome
      - receipt
      additionalProperties: false
    OutcomeDocument:
      type: object
      properties:
        hypothesis:
          type: string
        reason:
          type: string
          description: Needed to go back to an outcome that was corrected.
      required:
      - hypothesis
      additionalProperties: false
    OutcomeReplyItem:
      type: object
      properties:
        case:
          $ref: '#/components/schemas/CaseSummary'
        receipt:
          $ref: '#/components/schemas/Receipt'
        outcome:
          type: string
        status:
          type: integer
      required:
      - case
      - outcome
      - receipt
      - status
      additionalProperties: false
    OutcomeReplyBatch:
      type: object
      properties:
        items:
          type: array
          items:
            anyOf:
            - $ref: '#/components/schemas/OutcomeReplyItem'
            - $ref: '#/components/schemas/ProblemDocument'
      required:
      - items
      additionalProperties: false
    OutcomeItemDocument:
      type: object
      properties:
        hypothesis:
          type: string
        reason:
          type: string
          description: Needed to go back to an outcome that was corrected.
        case:
          type: string
      required:
      - case
      - hypothesis
      additionalProperties: false
    OutcomeBatchDocument:
      type: object
      properties:
        items:
          type: array
          maxItems: 10000
          items:
            $ref: '#/components/schemas/OutcomeItemDocument'
      required:
      - items
      additionalProperties: false
    ErasureReply:
      type: object
      properties:
        token:
          type: string
        receipt:
          $ref: '#/components/schemas/Receipt'
      required:
      - receipt
      - token
      additionalProperties: false
    ReasonDocument:
      type: object
      properties:
        reason:
          type: string
      required:
      - reason
      additionalProperties: false
    EvaluationReply:
      type: object
      properties:
        probability:
          type: number
          description: Of the first hypothesis.
        log_odds:
          type: number
          description: Natural.
        probabilities:
          type: object
          additionalProperties:
            type: number
        range:
          type:
          - array
          - 'null'
          items:
            type: number
          description: Null where no uncertainty was stated.
        naive_probability:
          type: number
          description: What multiplying every standing report would give.
        decision:
          $ref: '#/components/schemas/Decision'
        assumed:
          type: object
          additionalProperties:
            type: string
          description: The results that `if_absent` supplies, by test.
        policy:
          type: string
        policy_version:
          type: integer
        reports:
          type: array
          items:
            $ref: '#/components/schemas/WeighedReport'
      required:
      - assumed
      - decision
      - log_odds
      - naive_probability
      - policy
      - policy_version
      - probabilities
      - probability
      - range
      - reports
      additionalProperties: false
    ReportDocument:
      type: object
      properties:
        id:
          type: string
          description: Makes a retry safe. It need only be unique within the case.
        test:
          type: string
        result:
          type: string
        value:
          type: number
          description: In place of `result`, for a test with `bins`.
        findings:
          type: object
          description: Several results from one source, by test.
          examples:
          - velocity: positive
          additionalProperties:
            type:
            - string
            - number
        source:
          type: string
          description: Who says so. The key's name by default.
        origin:
          type: string
          description: Who measured it. The source by default.
        sample:
          type: string
          description: Which of its origin's measurements it is. Give a retest its own.
        observed_at:
          type: string
          format: date-time
        details:
          type: object
          additionalProperties: {}
      additionalProperties: false
    EvaluationDocument:
      type: object
      properties:
        policy:
          type: string
        policy_version:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: An earlier version, with the shared tests as they were then.
        segment:
          type: string
          description: Takes the policy's prior for this reference group.
        prior:
          description: In place of the policy's.
          $ref: '#/components/schemas/PriorDocument'
        evidence:
          type: array
          items:
            $ref: '#/components/schemas/ReportDocument'
        findings:
          type: object
          description: Several results from one source, by test.
          examples:
          - velocity: positive
          additionalProperties:
            type:
            - string
            - number
        source:
          type: string
          description: Of `findings`.
        origin:
          type: string
          description: Of `findings`.
        sample:
          type: string
          description: Of `findings`.
        observed_at:
          type: string
          format: date-time
          description: Of `findings`.
      required:
      - policy
      additionalProperties: false
    EvaluationExplanation:
      type: object
      properties:
        probability:
          type: number
          description: Of the first hypothesis.
        log_odds:
          type: number
          description: Natural.
        probabilities:
          type: object
          additionalProperties:
            type: number
        range:
          type:
          - array
          - 'null'
          items:
            type: number
          description: Null where no uncertainty was stated.
        naive_probability:
          type: number
          description: What multiplying every standing report would give.
        decision:
          $ref: '#/components/schemas/Decision'
        assumed:
          type: object
          additionalProperties:
            type: string
          description: The results that `if_absent` supplies, by test.
        population:
          type: integer
        population_of:
          type: string
          enum:
          - all_cases
          - cases_like_this
        frequencies:
          type: object
          additionalProperties:
            type: integer
          description: The cases that look like this, by hypothesis.
        text:
          type: string
        paragraphs:
          type: array
          items:
            type: string
          description: '`text`, divided for reading.'
        prior:
          $ref: '#/components/schemas/PriorUsed'
        observations:
          type: array
          items:
            $ref: '#/components/schemas/Influence'
          description: The heaviest first.
        hangs_on:
          type: array
          items:
            $ref: '#/components/schemas/Influence'
          description: Those without which the action would differ.
        break_even_priors:
          type: object
          additionalProperties:
            type: number
          description: By action.
        expected_costs:
          type:
          - object
          - 'null'
          additionalProperties:
            type: number
        next_tests:
          type: array
          items:
            $ref: '#/components/schemas/NextTest'
          description: Best first.
        could_change_action:
          type: boolean
          description: Whether any single further result could.
        policy:
          type: string
        policy_version:
          type: integer
        reports:
          type: array
          items:
            $ref: '#/components/schemas/WeighedReport'
      required:
      - assumed
      - break_even_priors
      - could_change_action
      - decision
      - expected_costs
      - frequencies
      - hangs_on
      - log_odds
      - naive_probability
      - next_tests
      - observations
      - paragraphs
      - policy
      - policy_version
      - population
      - population_of
      - prior
      - probabilities
      - probability
      - range
      - reports
      - text
      additionalProperties: false
    AssessmentItem:
      type: object
      properties:
        probability:
          type: number
          description: Of the first hypothesis.
        log_odds:
          type: number
          description: Natural.
        probabilities:
          type: object
          additionalProperties:
            type: number
        range:
          type:
          - array
          - 'null'
          items:
            type: number
          description: Null where no uncertainty was stated.
        naive_probability:
          type: number
          description: What multiplying every standing report would give.
        decision:
          $ref: '#/components/schemas/Decision'
        assumed:
          type: object
          additionalProperties:
            type: string
          description: The results that `if_absent` supplies, by test.
        status:
          type: integer
      required:
      - assumed
      - decision
      - log_odds
      - naive_probability
      - probabilities
      - probability
      - range
      - status
      additionalProperties: false
    AssessmentBatch:
      type: object
      properties:
        items:
          type: array
          items:
            anyOf:
            - $ref: '#/components/schemas/AssessmentItem'
            - $ref: '#/components/schemas/ProblemDocument'
      required:
      - items
      additionalProperties: false
    EvaluationItemDocument:
      type: object
      properties:
        segment:
          type: string
          description: Takes the policy's prior for this reference group.
        prior:
          description: In place of the policy's.
          $ref: '#/components/schemas/PriorDocument'
        evidence:
          type: array
          items:
            $ref: '#/components/schemas/ReportDocument'
        findings:
          type: object
          description: Several results from one source, by test.
          examples:
          - velocity: positive
          additionalProperties:
            type:
            - string
            - number
        source:
          type: string
          description: Of `findings`.
        origin:
          type: string
          description: Of `findings`.
        sample:
          type: string
          description: Of `findings`.
        observed_at:
          type: string
          format: date-time
          description: Of `findings`.
      additionalProperties: false
    EvaluationBatchDocument:
      type: object
      properties:
        policy:
          type: string
        policy_version:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: An earlier version, with the shared tests as they were then.
        items:
          type: array
          maxItems: 10000
          items:
            $ref: '#/components/schemas/EvaluationItemDocument'
      required:
      - items
      - policy
      additionalProperties: false
    ReliabilityBand:
      type: object
      properties:
        low:
          type: number
        high:
          type: number
        cases:
          type: integer
        predicted:
          type: number
        observed:
          type: number
        interval:
          type: array
          items:
            type: number
          description: 95%, of `observed`.
        alarm:
          type: boolean
          description: Whether the difference is beyond chance.
      required:
      - alarm
      - cases
      - high
      - interval
      - low
      - observed
      - predicted
      additionalProperties: false
    ActionLabelling:
      type: object
      properties:
        action:
          type: string
          description: The one recorded, or else the one advised.
        cases:
          type: integer
        labelled:
          type: integer
        share:
          type: number
      required:
      - action
      - cases
      - labelled
      - share
      additionalProperties: false
    Labelling:
      type: object
      properties:
        cases:
          type: integer
        labelled:
          type: integer
          description: Those with an outcome.
        actions:
          type: array
          items:
            $ref: '#/components/schemas/ActionLabelling'
        lopsided:
          type:
          - string
          - 'null'
          description: Why the outcomes give a false picture, if they do.
      required:
      - actions
      - cases
      - labelled
      - lopsided
      additionalProperties: false
    CheckedResult:
      type: object
      properties:
        hypothesis:
          type: string
          description: The ratio is for this one against the rest.
        likelihood_ratio:
          type:
          - number
          - 'null'
          description: As observed. Null if the cases can show none.
        interval:
          type:
          - array
          - 'null'
          items:
            type: number
          description: 95%.
        counts:
          type: object
          additionalProperties:
            type: integer
          description: By hypothesis.
        declared_ratio:
          type: number
        declared_rates:
          type:
          - object
          - 'null'
          additionalProperties:
            type: number
          description: By hypothesis.
        observed_rates:
          type: object
          additionalProperties:
            type:
            - number
            - 'null'
          description: By hypothesis.
        alarm:
          type: boolean
          description: Whether the difference is beyond chance, and large enough to matter.
      required:
      - alarm
      - counts
      - declared_rates
      - declared_ratio
      - hypothesis
      - interval
      - likelihood_ratio
      - observed_rates
      additionalProperties: false
    CheckedTest:
      type: object
      properties:
        test:
          type: string
        version:
          type: integer
        cases:
          type: integer
        results:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/CheckedResult'
        alarm:
          type: boolean
          description: Whether any result has one.
      required:
      - alarm
      - cases
      - results
      - test
      - version
      additionalProperties: false
    OverlappingPair:
      type: object
      properties:
        tests:
          type: array
          items:
            type: string
        cases:
          type: integer
          description: Those with both tests.
        wrong_together:
          type: integer
          description: Cases in which both spoke against what was true.
        expected:
          type: number
          description: How many that would be if they were independent.
        overlap:
          type: number
          description: The overlap that fits best for a group of these two.
        allowed:
          type: number
          description: The overlap that the policy gives them.
      required:
      - allowed
      - cases
      - expected
      - overlap
      - tests
      - wrong_together
      additionalProperties: false
    ResultRate:
      type: object
      properties:
        predicted:
          type: number
          description: From the cases' priors and the test's rates.
        observed:
          type: number
        recent:
          type: number
          description: Observed in the newest 200.
        alarm:
          type: boolean
          description: Whether the difference is beyond chance, and large enough to matter.
      required:
      - alarm
      - observed
      - predicted
      - recent
      additionalProperties: false
    SourceRates:
      type: object
      properties:
        test:
          type: string
        source:
          type:
          - string
          - 'null'
          description: Null for a test with `if_absent`, where silence is a result.
        cases:
          type: integer
        results:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ResultRate'
        alarm:
          type: boolean
          description: Whether any result has one.
      required:
      - alarm
      - cases
      - results
      - source
      - test
      additionalProperties: false
    Calibration:
      type: object
      properties:
        log_loss:
          type:
          - number
          - 'null'
          description: Natural. Lower is better.
        brier:
          type:
          - number
          - 'null'
          description: From 0 to 1 for two hypotheses, and to 2 for more.
        sure:
          type: integer
          description: Cases with a hypothesis rated above 99%.
        sure_but_wrong:
          type: integer
        reliability:
          type: array
          items:
            $ref: '#/components/schemas/ReliabilityBand'
        policy:
          type: string
        policy_version:
          type: integer
        cases:
          type: integer
          description: Those read, newest first.
        truncated:
          type: boolean
          description: Whether there were more than `limit`.
        scored:
          type: integer
          description: The newest cases with an outcome, up to `limit`.
        labelling:
          $ref: '#/components/schemas/Labelling'
        tests:
          type: array
          items:
            $ref: '#/components/schemas/CheckedTest'
          description: Declared against observed accuracy.
        pairs:
          type: array
          items:
            $ref: '#/components/schemas/OverlappingPair'
          description: Those that agree more than the policy allows for.
        result_rates:
          type: array
          items:
            $ref: '#/components/schemas/SourceRates'
          description: These need no outcomes.
        alarms:
          type: array
          items:
            type: string
          description: Everything that looks wrong, in words, with sources first.
        unchecked:
          type: array
          items:
            type: string
          description: What could not be checked, and why.
      required:
      - alarms
      - brier
      - cases
      - labelling
      - log_loss
      - pairs
      - policy
      - policy_version
      - reliability
      - result_rates
      - scored
      - sure
      - sure_but_wrong
      - tests
      - truncated
      - unchecked
      additionalProperties: false
    BacktestSide:
      type: object
      properties:
        actions:
          type: object
          additionalProperties:
            type: integer
          description: Cases by the action advised.
        outcomes:
          type: object
          additionalProperties:
            type: object
            additionalProperties:
              type: integer
          description: Labelled cases by action, then outcome.
        false_alarms:
          type: integer
          description: Labelled cases given an action that is meant for another hypothesis.
        misses:
          type: integer
          description: Labelled cases left at the default, though an action is meant for them.
        cost:
          type:
          - number
          - 'null'
          description: Of the labelled cases. Null unless every action has `costs`.
        log_loss:
          type:
          - number
          - 'null'
      required:
      - actions
      - cost
      - false_alarms
      - log_loss
      - misses
      - outcomes
      additionalProperties: false
    BacktestChange:
      type: object
      properties:
        case:
          type: string
        outcome:
          type:
          - string
          - 'null'
        before:
          $ref: '#/components/schemas/Advice'
        after:
          $ref: '#/components/schemas/Advice'
      required:
      - after
      - before
      - case
      - outcome
      additionalProperties: false
    BacktestSkip:
      type: object
      properties:
        case:
          type: string
        reason:
          type: string
      required:
      - case
      - reason
      additionalProperties: false
    Backtest:
      type: object
      properties:
        policy:
          type: string
        cases:
          type: integer
          description: Those compared.
        truncated:
          type: boolean
          description: Whether there were more than `limit`.
        labelling:
          $ref: '#/components/schemas/Labelling'
        before:
          $ref: '#/components/schemas/BacktestSide'
        after:
          $ref: '#/components/schemas/BacktestSide'
        verdict:
          type: string
          enum:
          - better
          - worse
          - unclear
          description: Of `after` against `before`, on the labelled cases.
        judged_by:
          type: string
          enum:
          - cost
          - log_loss
          - errors
          description: Cost if it is known, else errors if only the actions differ.
        changed:
          type: integer
        changes:
          type: array
          items:
            $ref: '#/components/schemas/BacktestChange'
          description: The newest 1,000.
        skipped:
          type: integer
          description: Cases that the drafts cannot weigh.
        skips:
          type: array
          items:
            $ref: '#/components/schemas/BacktestSkip'
          description: The newest 1,000.
      required:
      - after
      - before
      - cases
      - changed
      - changes
      - judged_by
      - labelling
      - policy
      - skipped
      - skips
      - truncated
      - verdict
      additionalProperties: false
    BacktestDocument:
      type: object
      properties:
        since:
          type: string
          format: date-time
          description: Only cases opened at or after.
        until:
          type: string
          format: date-time
          description: Only cases opened before.
        limit:
          type: integer
          default: 10000
          minimum: 1
          maximum: 200000
          description: Of cases, newest first.
        policy:
          $ref: '#/components/schemas/PolicyDocument'
        tests:
          type: object
          description: By name.
          additionalProperties:
            $ref: '#/components/schemas/TestDocument'
        proposal:
          type: string
          description: The id of one whose drafts to run, in place of those two.
        policy_version:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: An earlier version to run, in place of `policy`.
        costs:
          type: object
          description: By action, then hypothesis.
          additionalProperties:
            type: object
            additionalProperties:
              type: number
      additionalProperties: false
    Scores:
      type: object
      properties:
        log_loss:
          type:
          - number
          - 'null'
          description: Natural. Lower is better.
        brier:
          type:
          - number
          - 'null'
          description: From 0 to 1 for two hypotheses, and to 2 for more.
        sure:
          type: integer
          description: Cases with a hypothesis rated above 99%.
        sure_but_wrong:
          type: integer
        reliability:
          type: array
          items:
            $ref: '#/components/schemas/ReliabilityBand'
      required:
      - brier
      - log_loss
      - reliability
      - sure
      - sure_but_wrong
      additionalProperties: false
    HeldOutScores:
      type: object
      properties:
        proposed:
          $ref: '#/components/schemas/Scores'
        plain:
          $ref: '#/components/schemas/Scores'
        current:
          anyOf:
          - $ref: '#/components/schemas/Scores'
          - type: 'null'
        verdict:
          type: string
          enum:
          - better
          - worse
          - unclear
          description: Of `proposed` against `current`.
      required:
      - current
      - plain
      - proposed
      additionalProperties: false
    ObservedRatio:
      type: object
      properties:
        hypothesis:
          type: string
          description: The ratio is for this one against the rest.
        likelihood_ratio:
          type:
          - number
          - 'null'
          description: As observed. Null if the cases can show none.
        interval:
          type:
          - array
          - 'null'
          items:
            type: number
          description: 95%.
        counts:
          type: object
          additionalProperties:
            type: integer
          description: By hypothesis.
      required:
      - counts
      - hypothesis
      - interval
      - likelihood_ratio
      additionalProperties: false
    ProposedTest:
      type: object
      properties:
        test:
          type: string
        cases:
          type: integer
        results:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ObservedRatio'
      required:
      - cases
      - results
      - test
      additionalProperties: false
    TrackRecord:
      type: object
      properties:
        share:
          type: number
          description: How often its result pointed to the truth.
        interval:
          type: array
          items:
            type: number
          description: 95%.
        others:
          type:
          - number
          - 'null'
          description: The same for the test's other origins.
        worse:
          type: boolean
          description: 'Than the others: beyond chance, and by enough to matter.'
      required:
      - interval
      - others
      - share
      - worse
      additionalProperties: false
    Standing:
      type: object
      properties:
        test:
          type: string
        origin:
          type:
          - string
          - 'null'
          description: Null where a test's origins are not told apart.
        reports:
          type: integer
        cases:
          type: integer
        with_outcome:
          type: integer
        accuracy:
          anyOf:
          - $ref: '#/components/schemas/TrackRecord'
          - type: 'null'
        by_hypothesis:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/TrackRecord'
          description: 'With two: sensitivity and specificity.'
        agreement:
          type:
          - number
          - 'null'
          description: The share of the other origins that said the same.
        echoes:
          type: array
          items:
            type: string
          description: The origins that it counts as one with.
        worse:
          type: boolean
      required:
      - accuracy
      - agreement
      - by_hypothesis
      - cases
      - echoes
      - origin
      - reports
      - test
      - with_outcome
      - worse
      additionalProperties: false
    EchoPair:
      type: object
      properties:
        origins:
          type: array
          items:
            type: string
        cases:
          type: integer
        agreed:
          type: integer
        wrong_together:
          type: integer
        expected:
          type: number
          description: If they were independent.
      required:
      - agreed
      - cases
      - expected
      - origins
      - wrong_together
      additionalProperties: false
    Echo:
      type: object
      properties:
        test:
          type: string
        origins:
          type: array
          items:
            type: string
        reason:
          type: string
        pairs:
          type: array
          items:
            $ref: '#/components/schemas/EchoPair'
          description: The surest first.
      required:
      - origins
      - pairs
      - reason
      - test
      additionalProperties: false
    ProposalReport:
      type: object
      properties:
        cases:
          type: integer
          description: Those learned from.
        outcomes:
          type: object
          additionalProperties:
            type: integer
        model:
          type: string
          enum:
          - plain
          - damped
          - network
          - origins
        prior:
          $ref: '#/components/schemas/PriorDocument'
        notes:
          type: array
          items:
            type: string
        held_out:
          anyOf:
          - $ref: '#/components/schemas/HeldOutScores'
          - type: 'null'
          description: Null if no outcome could be spared.
        tests:
          type: array
          items:
            $ref: '#/components/schemas/ProposedTest'
        overlaps:
          type: array
          items:
            $ref: '#/components/schemas/OverlappingPair'
          description: The closest first.
        left_out:
          type: object
          additionalProperties:
            type: string
          description: Columns and tests, each with the reason.
        sources:
          type: array
          items:
            $ref: '#/components/schemas/Standing'
          description: If the model is `origins`. At most 1,000.
        echoes:
          type: array
          items:
            $ref: '#/components/schemas/Echo'
      required:
      - cases
      - held_out
      - left_out
      - model
      - notes
      - outcomes
      - overlaps
      - prior
      - tests
      additionalProperties: false
    ProposalDrafts:
      type: object
      properties:
        tests:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/TestDocument'
          description: Shared tests. Only 1.0 learned those.
        policy:
          $ref: '#/components/schemas/PolicyDocument'
      required:
      - policy
      - tests
      additionalProperties: false
    Comparison:
      type: object
      properties:
        policy:
          type: string
        backtest:
          anyOf:
          - $ref: '#/components/schemas/Backtest'
          - type: 'null'
        since_proposed:
          anyOf:
          - $ref: '#/components/schemas/Backtest'
          - type: 'null'
          description: Only the cases that were opened since.
        not_run:
          type:
          - string
          - 'null'
          description: Why those two are null, if they are.
      required:
      - backtest
      - not_run
      - policy
      - since_proposed
      additionalProperties: false
    Review:
      type: object
      properties:
        id:
          type: string
        policy:
          type:
          - string
          - 'null'
          description: Null if it changes no policy, or several.
        status:
          type: string
          enum:
          - queued
          - running
          - ready
          - refused
          - failed
          - activated
        source:
          type: string
          description: The table's name, `stored outcomes` or `written by hand`.
        created_at:
          type: string
          format: date-time
        created_by:
          type: string
        reason:
          type:
          - string
          - 'null'
          description: Why it was refused or failed, or else why it was proposed.
        activated_by:
          type:
          - string
          - 'null'
        policy_version:
          type:
          - integer
          - 'null'
          description: The one that activating it made.
        labelling:
          anyOf:
          - $ref: '#/components/schemas/Labelling'
          - type: 'null'
        report:
          anyOf:
          - $ref: '#/components/schemas/ProposalReport'
          - type: 'null'
        drafts:
          anyOf:
          - $ref: '#/components/schemas/ProposalDrafts'
          - type: 'null'
        stale:
          type: boolean
          description: Whether something that it changes has changed since it was drawn up.
        changes:
          type: array
          items:
            $ref: '#/components/schemas/Applied'
          description: Against the versions now in force.
        comparisons:
          type: array
          items:
            $ref: '#/components/schemas/Comparison'
          description: One for each policy in force that it would affect.
        verdict:
          anyOf:
          - type: string
            enum:
            - better
            - worse
            - unclear
          - type: 'null'
          description: Null if there is no policy to compare it with.
        decisions_changed:
          type: integer
      required:
      - activated_by
      - changes
      - comparisons
      - created_at
      - created_by
      - decisions_changed
      - drafts
      - id
      - labelling
      - policy
      - policy_version
      - reason
      - report
      - source
      - stale
      - status
      - verdict
      additionalProperties: false
    WrittenProposalDocument:
      type: object
      properties:
        tests:
          type: object
          description: By name.
          additionalProperties:
            $ref: '#/components/schemas/TestDocument'
        policies:
          type: object
          description: By name.
          additionalProperties:
            $ref: '#/components/schemas/PolicyDocument'
        retire:
          $ref: '#/components/schemas/RetiringDocument'
        reason:
          type: string
          description: Why. The trail keeps it, and it cannot be erased.
      required:
      - reason
      additionalProperties: false
    ProposalSummary:
      type: object
      properties:
        id:
          type: string
        policy:
          type:
          - string
          - 'null'
          description: Null if it changes no policy, or several.
        status:
          type: string
          enum:
          - queued
          - running
          - ready
          - refused
          - failed
          - activated
        source:
          type: string
          description: The table's name, `stored outcomes` or `written by hand`.
        created_at:
          type: string
          format: date-time
        created_by:
          type: string
        reason:
          type:
          - string
          - 'null'
          description: Why it was refused or failed, or else why it was proposed.
        activated_by:
          type:
          - string
          - 'null'
        policy_version:
          type:
          - integer
          - 'null'
          description: The one that activating it made.
      required:
      - activated_by
      - created_at
      - created_by
      - id
      - policy
      - policy_version
      - reason
      - source
      - status
      additionalProperties: false
    ProposalSummaryPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/ProposalSummary'
        next:
          type:
          - string
          - 'null'
          description: Send it as `cursor`. Only null means that the list has ended.
      required:
      - items
      - next
      additionalProperties: false
    Proposal:
      type: object
      properties:
        id:
          type: string
        policy:
          type:
          - string
          - 'null'
          description: Null if it changes no policy, or several.
        status:
          type: string
          enum:
          - queued
          - running
          - ready
          - refused
          - failed
          - activated
        source:
          type: string
          description: The table's name, `stored outcomes` or `written by hand`.
        created_at:
          type: string
          format: date-time
        created_by:
          type: string
        reason:
          type:
          - string
          - 'null'
          description: Why it was refused or failed, or else why it was proposed.
        activated_by:
          type:
          - string
          - 'null'
        policy_version:
          type:
          - integer
          - 'null'
          description: The one that activating it made.
        labelling:
          anyOf:
          - $ref: '#/components/schemas/Labelling'
          - type: 'null'
        report:
          anyOf:
          - $ref: '#/components/schemas/ProposalReport'
          - type: 'null'
        drafts:
          anyOf:
          - $ref: '#/components/schemas/ProposalDrafts'
          - type: 'null'
      required:
      - activated_by
      - created_at
      - created_by
      - drafts
      - id
      - labelling
      - policy
      - policy_version
      - reason
      - report
      - source
      - status
      additionalProperties: false
    ColumnDocument:
      type: object
      properties:
        values:
          type: array
          items:
            type: string
        rows:
          type: string
          description: Each row's place in `values`, from 0, or -1 if it is blank.
          examples:
          - 0 1 -1 0
      required:
      - rows
      - values
      additionalProperties: false
    TestColumnDocument:
      type: object
      properties:
        values:
          type: array
          items:
            type: string
        rows:
          type: string
          description: Each row's place in `values`, from 0, or -1 if it is blank.
          examples:
          - 0 1 -1 0
        bins:
          type: array
          items:
            $ref: '#/components/schemas/BinDocument'
        cases:
          type: string
          description: 'With a row a report: each one''s place in `outcomes`.'
        origins:
          type: string
          description: 'With `cases`: its place in the table''s `origins`, or -1.'
      required:
      - rows
      - values
      additionalProperties: false
    TableDocument:
      type: object
      properties:
        name:
          type: string
          description: For the tests' provenance.
          examples:
          - orders-2026.csv
        outcomes:
          $ref: '#/components/schemas/ColumnDocument'
        actions:
          $ref: '#/components/schemas/ColumnDocument'
        segments:
          $ref: '#/components/schemas/ColumnDocument'
        origins:
          type: array
          description: If present, each test has a row a report.
          items:
            type: string
        tests:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/TestColumnDocument'
        left_out:
          type: object
          description: Why other columns are missing.
          additionalProperties:
            type: string
      required:
      - name
      - outcomes
      - tests
      additionalProperties: false
    ProposalDocument:
      type: object
      properties:
        since:
          type: string
          format: date-time
          description: Only cases opened at or after.
        until:
          type: string
          format: date-time
          description: Only cases opened before.
        prior:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
          description: Of the first hypothesis, in place of its share of cases.
        hypothesis:
          type: string
          description: The outcome that a new policy's probability is of.
        table:
          $ref: '#/components/schemas/TableDocument'
        reason:
          type: string
          description: Why. The trail keeps it, and it cannot be erased.
      additionalProperties: false
    SourceAlarm:
      type: object
      properties:
        test:
          type: string
        origins:
          type: array
          items:
            type: string
          description: One, unless it is about echoes.
        text:
          type: string
      required:
      - origins
      - test
      - text
      additionalProperties: false
    Suspension:
      type: object
      properties:
        source:
          type:
          - string
          - 'null'
        origin:
          type:
          - string
          - 'null'
        test:
          type:
          - string
          - 'null'
        name:
          type: string
        reason:
          type: string
        suspended_at:
          type: string
          format: date-time
        suspended_by:
          type: string
      required:
      - name
      - origin
      - reason
      - source
      - suspended_at
      - suspended_by
      - test
      additionalProperties: false
    Sources:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Standing'
          description: Those with an alarm first. At most 1,000.
        echoes:
          type: array
          items:
            $ref: '#/components/schemas/Echo'
        alarms:
          type: array
          items:
            $ref: '#/components/schemas/SourceAlarm'
          description: What the published versions do not yet allow for.
        unchecked:
          type: array
          items:
            type: string
          description: What could not be checked, and why.
        policy:
          type: string
        policy_version:
          type: integer
        cases:
          type: integer
          description: Those read, newest first.
        truncated:
          type: boolean
          description: Whether there were more than `limit`.
        suspensions:
          type: array
          items:
            $ref: '#/components/schemas/Suspension'
      required:
      - alarms
      - cases
      - echoes
      - items
      - policy
      - policy_version
      - suspensions
      - truncated
      - unchecked
      additionalProperties: false
    SuspensionDocument:
      type: object
      properties:
        reason:
          type: string
        source:
          type: string
        origin:
          type: string
          description: This covers relayed copies too.
        test:
          type: string
      required:
      - reason
      additionalProperties: false
    SuspensionPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Suspension'
        next:
          type:
          - string
          - 'null'
          description: Send it as `cursor`. Only null means that the list has ended.
      required:
      - items
      - next
      additionalProperties: false
    FeedItem:
      type: object
      properties:
        position:
          type: integer
        entry:
          type: string
          description: The leaf is the UTF-8 of this string.
      required:
      - entry
      - position
      additionalProperties: false
    FeedItemPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/FeedItem'
        next:
          type:
          - string
          - 'null'
          description: Send it as `cursor`. Only null means that the list has ended.
      required:
      - items
      - next
      additionalProperties: false
    InclusionProof:
      type: object
      properties:
        size:
          type: integer
        root:
          type: string
          description: In hex, as are the others.
        proof:
          type: array
          items:
            type: string
        position:
          type: integer
        leaf_hash:
          type: string
      required:
      - leaf_hash
      - position
      - proof
      - root
      - size
      additionalProperties: false
    ConsistencyProof:
      type: object
      properties:
        size:
          type: integer
        root:
          type: string
          description: In hex, as are the others.
        proof:
          type: array
          items:
            type: string
        old_size:
          type: integer
        old_root:
          type: string
      required:
      - old_root
      - old_size
      - proof
      - root
      - size
      additionalProperties: false
    TrailItem:
      type: object
      properties:
        position:
          type: integer
        seq:
          type: integer
        kind:
          type: string
        recorded_at:
          type: string
          format: date-time
        actor:
          type: string
        case:
          type:
          - string
          - 'null'
          description: Null for the configuration and for an erased case.
        token:
          type:
          - string
          - 'null'
        hash:
          type: string
        entry:
          type: object
          additionalProperties: {}
        private:
          type:
          - object
          - 'null'
          additionalProperties: {}
        before:
          type:
          - object
          - 'null'
          additionalProperties: {}
          description: For the configuration.
        after:
          type:
          - object
          - 'null'
          additionalProperties: {}
      required:
      - actor
      - case
      - entry
      - hash
      - kind
      - position
      - private
      - recorded_at
      - seq
      - token
      additionalProperties: false
    TrailItemPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/TrailItem'
        next:
          type:
          - string
          - 'null'
          description: Send it as `cursor`. Only null means that the list has ended.
      required:
      - items
      - next
      additionalProperties: false
    CreatedKey:
      type: object
      properties:
        name:
          type: string
        role:
          type: string
          enum:
          - auditor
          - reporter
          - reviewer
          - admin
        sources:
          type:
          - array
          - 'null'
          items:
            type: string
        created_at:
          type: string
          format: date-time
        key:
          type: string
          description: Shown only this once.
      required:
      - created_at
      - key
      - name
      - role
      - sources
      additionalProperties: false
    NewKeyDocument:
      type: object
      properties:
        name:
          type: string
        role:
          type: string
          enum:
          - auditor
          - reporter
          - reviewer
          - admin
        sources:
          type: array
          description: The only sources, besides its name, it may report as.
          items:
            type: string
      required:
      - name
      - role
      additionalProperties: false
    Key:
      type: object
      properties:
        name:
          type: string
        role:
          type: string
          enum:
          - auditor
          - reporter
          - reviewer
          - admin
        sources:
          type:
          - array
          - 'null'
          items:
            type: string
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - name
      - role
      - sources
      additionalProperties: false
    KeyPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Key'
        next:
          type:
          - string
          - 'null'
          description: Send it as `cursor`. Only null means that the list has ended.
      required:
      - items
      - next
      additionalProperties: false
    CreatedWebhook:
      type: object
      properties:
        id:
          type: string
        url:
          type: string
          description: Only its host, unless an admin asks.
        created_at:
          type: string
          format: date-time
        status:
          type: string
          enum:
          - active
          - paused
          - disabled
          description: Events are queued in each, and sent only while it is `active`.
        disabled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When the receiver replied 410.
        paused_until:
          type:
          - string
          - 'null'
          format: date-time
          description: Set while the receiver is given a rest.
        overlap_until:
          type:
          - string
          - 'null'
          format: date-time
          description: Set while a replaced secret still signs.
        pending:
          type: integer
        failed:
          type: integer
          description: Events given up. They can be retried.
        secret:
          type: string
          description: Shown only this once.
      required:
      - created_at
      - disabled_at
      - failed
      - id
      - overlap_until
      - paused_until
      - pending
      - secret
      - status
      - url
      additionalProperties: false
    NewWebhookDocument:
      type: object
      properties:
        url:
          type: string
          description: Receives `decision.changed`.
      required:
      - url
      additionalProperties: false
    Webhook:
      type: object
      properties:
        id:
          type: string
        url:
          type: string
          description: Only its host, unless an admin asks.
        created_at:
          type: string
          format: date-time
        status:
          type: string
          enum:
          - active
          - paused
          - disabled
          description: Events are queued in each, and sent only while it is `active`.
        disabled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When the receiver replied 410.
        paused_until:
          type:
          - string
          - 'null'
          format: date-time
          description: Set while the receiver is given a rest.
        overlap_until:
          type:
          - string
          - 'null'
          format: date-time
          description: Set while a replaced secret still signs.
        pending:
          type: integer
        failed:
          type: integer
          description: Events given up. They can be retried.
      required:
      - created_at
      - disabled_at
      - failed
      - id
      - overlap_until
      - paused_until
      - pending
      - status
      - url
      additionalProperties: false
    WebhookPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Webhook'
        next:
          type:
          - string
          - 'null'
          description: Send it as `cursor`. Only null means that the list has ended.
      required:
      - items
      - next
      additionalProperties: false
    DecisionChange:
      type: object
      properties:
        case:
          type: string
        seq:
          type: integer
        policy:
          type: string
        policy_version:
          type: integer
        previous_action:
          type: string
        action:
          type: string
        probability:
          type: number
        decision:
          $ref: '#/components/schemas/Decision'
      required:
      - action
      - case
      - decision
      - policy
      - policy_version
      - previous_action
      - probability
      - seq
      additionalProperties: false
    DecisionChanged:
      type: object
      properties:
        type:
          type: string
          enum:
          - decision.changed
        timestamp:
          type: string
          format: date-time
        data:
          $ref: '#/components/schemas/DecisionChange'
      required:
      - data
      - timestamp
      - type
      additionalProperties: false
    UndeliveredEvent:
      type: object
      properties:
        id:
          type: string
        event:
          $ref: '#/components/schemas/DecisionChanged'
        status:
          type: string
          enum:
          - pending
          - failed
        attempts:
          type: integer
        next_attempt_at:
          type:
          - string
          - 'null'
          format: date-time
        error:
          type:
          - string
          - 'null'
      required:
      - attempts
      - error
      - event
      - id
      - next_attempt_at
      - status
      additionalProperties: false
    UndeliveredEventPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/UndeliveredEvent'
        next:
          type:
          - string
          - 'null'
          description: Send it as `cursor`. Only null means that the list has ended.
      required:
      - items
      - next
      additionalProperties: false
    Retried:
      type: object
      properties:
        retried:
          type: integer
      required:
      - retried
      additionalProperties: false
    RotationDocument:
      type: object
      properties:
        overlap:
          type: integer
          default: 86400
          minimum: 0
          maximum: 2592000
          description: Seconds for which the old secret signs too.
      additionalProperties: false
    Health:
      type: object
      properties:
        status:
          type: string
        sealing_lag:
          type: number
          description: Seconds.
      required:
      - status
      additionalProperties: false
  responses:
    '400':
      description: The body is not JSON.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
          example:
            type: about:blank
            title: Bad Request
            status: 400
            detail: The body is not JSON.
            errors: []
    '401':
      description: The key is missing, unknown or revoked.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
          example:
            type: about:blank
            title: Unauthorized
            status: 401
            detail: The key is missing, unknown or revoked.
            errors: []
    '403':
      description: The key's role, or its list of sources, does not allow this.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
          example:
            type: about:blank
            title: Forbidden
            status: 403
            detail: The key's role, or its list of sources, does not allow this.
            errors: []
    '404':
      description: What the request names does not exist.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
          example:
            type: about:blank
            title: Not Found
            status: 404
            detail: What the request names does not exist.
            errors: []
    '409':
      description: The request contradicts what is stored.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
          example:
            type: about:blank
            title: Conflict
            status: 409
            detail: The request contradicts what is stored.
            errors: []
    '410':
      description: The case was erased, so nothing more is stored under its id.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
          example:
            type: about:blank
            title: Gone
            status: 410
            detail: The case was erased, so nothing more is stored under its id.
            errors: []
    '412':
      description: A version was published since the ETag in `If-Match` was read.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
          example:
            type: about:blank
            title: Precondition Failed
            status: 412
            detail: A version was published since the ETag in `If-Match` was read.
            errors: []
    '413':
      description: The body is past a limit.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
          example:
            type: about:blank
            title: Content Too Large
            status: 413
            detail: The body is past a limit.
            errors: []
    '422':
      description: A field or parameter is wrong. `errors` says which, and what to send.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
          example:
            type: about:blank
            title: Unprocessable Content
            status: 422
            detail: A field or parameter is wrong. `errors` says which, and what to send.
            errors: []
    '503':
      description: Overloaded, or the database is unavailable. Retry after `Retry-After` seconds.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
          example:
            type: about:blank
            title: Service Unavailable
            status: 503
            detail: Overloaded, or the database is unavailable. Retry after `Retry-After` seconds.
            errors: []
  securitySchemes:
    key:
      type: http
      scheme: bearer
