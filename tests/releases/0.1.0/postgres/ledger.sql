SET standard_conforming_strings = on;
CREATE FUNCTION refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
        BEGIN
            RAISE EXCEPTION USING
                MESSAGE = 'The ledger is append-only: ' || TG_OP || ' on ' || TG_TABLE_NAME,
                ERRCODE = 'integrity_constraint_violation';
        END $$;
CREATE TABLE entries (
    study text NOT NULL,
    "position" integer NOT NULL,
    kind text NOT NULL,
    recorded_at timestamp with time zone NOT NULL,
    sent_by text NOT NULL,
    count integer NOT NULL,
    manifest bytea NOT NULL,
    leaf bytea NOT NULL,
    seed bytea,
    CONSTRAINT entries_kind CHECK ((kind = ANY (ARRAY['study'::text, 'plan'::text, 'events'::text, 'forecasts'::text, 'resolutions'::text]))),
    CONSTRAINT entries_study_first CHECK ((("position" = 0) = (kind = 'study'::text)))
);
CREATE TABLE events (
    study text NOT NULL,
    number integer NOT NULL,
    "position" integer NOT NULL,
    id text NOT NULL,
    question text NOT NULL,
    closes_at timestamp with time zone NOT NULL,
    resolves_at timestamp with time zone NOT NULL,
    weight double precision NOT NULL,
    outcomes text,
    resolution_rule text,
    tags text,
    covariates text,
    fingerprint bigint NOT NULL,
    CONSTRAINT events_resolves_after_closing CHECK ((resolves_at >= closes_at)),
    CONSTRAINT events_weight CHECK (((weight >= (0)::double precision) AND (weight <= ('1000000000000'::numeric)::double precision)))
);
CREATE TABLE forecasts (
    study text NOT NULL,
    number integer NOT NULL,
    "position" integer NOT NULL,
    event integer NOT NULL,
    version integer NOT NULL,
    issued_at timestamp with time zone NOT NULL,
    data_cutoff timestamp with time zone,
    probability double precision,
    probabilities text,
    CONSTRAINT forecasts_cutoff CHECK ((data_cutoff <= issued_at)),
    CONSTRAINT forecasts_one_form CHECK (((probability IS NULL) <> (probabilities IS NULL))),
    CONSTRAINT forecasts_probability CHECK (((probability >= (0)::double precision) AND (probability <= (1)::double precision)))
);
CREATE TABLE heads (
    study text NOT NULL,
    entries integer NOT NULL,
    plans integer NOT NULL,
    events integer NOT NULL,
    versions integer NOT NULL,
    forecasts integer NOT NULL,
    resolutions integer NOT NULL,
    frontier bytea NOT NULL,
    recorded_at timestamp with time zone NOT NULL,
    clock timestamp with time zone NOT NULL
);
CREATE TABLE keys (
    id text NOT NULL,
    digest bytea NOT NULL,
    role text NOT NULL,
    study text,
    models text,
    label text,
    created_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT keys_role CHECK ((role = ANY (ARRAY['admin'::text, 'organiser'::text, 'model'::text, 'resolver'::text, 'analyst'::text])))
);
CREATE TABLE ledger_schema_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE plans (
    study text NOT NULL,
    number integer NOT NULL,
    "position" integer NOT NULL,
    locked_at timestamp with time zone NOT NULL,
    document text NOT NULL
);
CREATE TABLE replies (
    study text NOT NULL,
    request bytea NOT NULL,
    body bytea NOT NULL,
    receipt text NOT NULL
);
CREATE TABLE resolutions (
    study text NOT NULL,
    number integer NOT NULL,
    "position" integer NOT NULL,
    event integer NOT NULL,
    status text NOT NULL,
    outcome integer,
    source text,
    data_version text,
    reason text,
    known_at timestamp with time zone,
    correction boolean NOT NULL,
    fingerprint bigint NOT NULL,
    CONSTRAINT resolutions_outcome CHECK (((status = 'resolved'::text) = (outcome IS NOT NULL))),
    CONSTRAINT resolutions_status CHECK ((status = ANY (ARRAY['resolved'::text, 'void'::text, 'disputed'::text])))
);
CREATE TABLE restarts (
    study text NOT NULL,
    number integer NOT NULL,
    origin text NOT NULL,
    abandoned text NOT NULL,
    restarted_at timestamp with time zone NOT NULL
);
CREATE TABLE signers (
    number integer NOT NULL,
    public_key bytea NOT NULL,
    adopted_at timestamp with time zone NOT NULL
);
CREATE TABLE studies (
    id text NOT NULL,
    title text NOT NULL,
    kind text NOT NULL,
    mode text NOT NULL,
    visibility text NOT NULL,
    description text,
    outcomes text,
    resolution_rule text,
    weights_meaning text,
    out_of_sample boolean,
    CONSTRAINT studies_kind CHECK ((kind = ANY (ARRAY['binary'::text, 'categorical'::text, 'ordinal'::text]))),
    CONSTRAINT studies_mode CHECK ((mode = ANY (ARRAY['live'::text, 'retrospective'::text]))),
    CONSTRAINT studies_visibility CHECK ((visibility = ANY (ARRAY['private'::text, 'public'::text])))
);
CREATE TABLE subtrees (
    study text NOT NULL,
    level integer NOT NULL,
    number integer NOT NULL,
    hash bytea NOT NULL
);
CREATE TABLE timestamps (
    study text NOT NULL,
    size integer NOT NULL,
    checkpoint text NOT NULL,
    reply bytea NOT NULL,
    stamped_at timestamp with time zone NOT NULL
);
CREATE TABLE versions (
    study text NOT NULL,
    number integer NOT NULL,
    "position" integer NOT NULL,
    model text NOT NULL,
    model_version text NOT NULL,
    data_version text NOT NULL
);
INSERT INTO entries VALUES ('rain', 0, 'study', '2027-01-02 17:09:59.649659+00', '76288b595932c59b', 1, '\x78d4d8a86fead9ac67ba8e4dcc9e2505a1e6b0145893116aac5af8a6b023d8a0', '\x3f0ad83db38ae50d4a9b45960f3186309a14c2e883fa095e20a2ec2f0487b188', NULL);
INSERT INTO entries VALUES ('rain', 1, 'plan', '2027-01-02 17:09:59.667577+00', '76288b595932c59b', 1, '\x3423290f3ae2d002c116c06f076e759baeaa63dcf6dc3a71bc37e5fc63088824', '\xa840d3a8e0953c59a52c4965f1975a0c3a4cace383c3c43007495c953e91c075', NULL);
INSERT INTO entries VALUES ('rain', 2, 'events', '2027-01-02 17:09:59.673996+00', '76288b595932c59b', 9, '\x6a373874d771f443a51a64425b1ba089a47c88382e6f0b532afd31889b08f2eb', '\x7a7524232587d58d88254a7f624d68b5c047030d9a180dcb40d166165a1b08c1', NULL);
INSERT INTO entries VALUES ('rain', 3, 'forecasts', '2027-01-02 17:09:59.678769+00', '76288b595932c59b', 14, '\xb69dffc5a73528d3ec935f62cd31636a457258d84de9226ac6f656fa8c5be852', '\xcb3a183238d4a5e0086335283c6b8436c53fdb302f8be694830145f5ba243eec', '\x8d106d6b235c7052605214750194f4ce0482cc0f1cffa1f80aea233bb42ef2df');
INSERT INTO entries VALUES ('rain', 4, 'forecasts', '2027-01-02 17:09:59.686319+00', '76288b595932c59b', 2, '\xc5b3496c1207f9221835d34a855e3370e9f5f84f30b1f3e461c4033d6f358ce2', '\x70f4044c12fb9d1aadb576dd998db469434f05c5ceebe2eef640f0e49426e342', '\xc398770befd8cca85bc1b0ff5bc4af334653756f580ebd05e167c367ef554e24');
INSERT INTO entries VALUES ('league', 0, 'study', '2027-01-02 17:09:59.714868+00', '76288b595932c59b', 1, '\xae71047537925fd5e22fbac1258f81fe60117ecabbc151849a12900a3cbf0394', '\x0c20d4745eed462d2e9b42f85b275f006733983231d161bf9e33cd3dc209b667', NULL);
INSERT INTO entries VALUES ('league', 1, 'events', '2027-01-02 17:09:59.724143+00', '76288b595932c59b', 6, '\xb5cfbebf61180257de4ffa825172febbffb72fab5442f19e892da058a89d23fa', '\x1afd4419e696b8ae51446cad4632e458d8fe50fa7c2d361f1e5670dc32151ce7', NULL);
INSERT INTO entries VALUES ('league', 2, 'forecasts', '2027-01-02 17:09:59.728371+00', '76288b595932c59b', 11, '\x73e536835eb3cc830fc95c5f71c7b1f4f1e72bc45fba47f712545448d8e65544', '\xbede12a20ab80a03aabaf81891216ab18f50776b4dca28fc74ef2e21ff6cce96', '\xe6f3529e25c6d5b3ced3c0b234fd2d8751d2cd6df64b07db121d2aa32430830d');
INSERT INTO entries VALUES ('league', 3, 'resolutions', '2027-01-02 17:09:59.731641+00', '76288b595932c59b', 5, '\xbeeb134f5873965cb10b69f9582bab14d03a76b0fc2ac0ab4c72e27b0ef20ccb', '\xa4332b084fb0e6cfa2484eda64c310f5ae06a3a541f3a6805e21a00a837d7f63', NULL);
INSERT INTO entries VALUES ('league', 4, 'resolutions', '2027-01-02 17:09:59.734977+00', '76288b595932c59b', 1, '\x0aa6c93ed6f1f7e1cf9a3edf31598cfe996f7c127a0c8dbc8efdd97355e420e5', '\x13d5671c1038013e4fecf7531e0e1630213f3bdf19f3aa520a8f54954571cea0', NULL);
INSERT INTO entries VALUES ('flu', 0, 'study', '2027-01-02 17:09:59.73903+00', '76288b595932c59b', 1, '\xdf50ec68b1c6ea281b0de0ff024cd8b1da6c7f68ba3ef1a39f4c6efc2523b5e6', '\x8d284f735503ed62533c3e5e6929a20a7f6a3f64af1d67e602118e4012d31d4c', NULL);
INSERT INTO entries VALUES ('flu', 1, 'events', '2027-01-02 17:09:59.745356+00', '76288b595932c59b', 4, '\xe3deafe25f7ee08d86555297c163f36fca6232d10ccc7e39beee331a06589e35', '\x7c23a8c6f45c887442432160521ded95c1235f1a50f4e5f1975eeca82df39ccc', NULL);
INSERT INTO entries VALUES ('flu', 2, 'forecasts', '2027-01-02 17:09:59.748276+00', '76288b595932c59b', 8, '\x87f6c60c89d434a942499e43da7a34c0ed99ec083e1d42352abba3cee31efd5f', '\xab93248b7e483d97e506791740d7549170dc672062ec965ef86ba79f8989c4a9', '\xe3113469661d3f6335ae02f790b1269ff4352680dc3b53fb3aeef86ef079e800');
INSERT INTO entries VALUES ('flu', 3, 'resolutions', '2027-01-02 17:09:59.751073+00', '76288b595932c59b', 4, '\x3459a5aba260fa80fa133119aec95b6fb495311829944d6271d41e312a2da6c7', '\x300fbf9f0310800f3dc7193242d4d57a7d194442b8a58c8dca5a55dc8f56523a', NULL);
INSERT INTO entries VALUES ('market', 0, 'study', '2027-01-02 17:09:59.756209+00', '76288b595932c59b', 1, '\xe25b0358b7465b0bf24d059edc154aeb7c1554ae78ebaa656eb695a3d6115d25', '\xfd9a232a1d7ca677abb4fa3f6fda342a7700a89d8cd6d84b2f45ccd68ea9b3c3', NULL);
INSERT INTO entries VALUES ('market', 1, 'events', '2027-01-02 17:09:59.765745+00', '76288b595932c59b', 4, '\x1ad3d60b39cd9f6a14dcb71f746cbdad942276ff9e6ebb847bda44286c68e74f', '\x347b53b372dd3bd2ee44cccddfa08cc4fcad9c6731bf837104dfba1e6640f1f6', NULL);
INSERT INTO entries VALUES ('market', 2, 'forecasts', '2027-01-02 17:09:59.770056+00', '76288b595932c59b', 12, '\x9ec0528741649a008d062dc67528647875047bc43e4c93c67d0ed53a39f4382c', '\x6f9f887a02bbdde07e3f95f71328f99900e08545ddc91387e2d602aadd56e9ee', '\x57321e7bbca03b7b3a55627eb12084e4adce4be670c38347d2baf87d6b93dd28');
INSERT INTO entries VALUES ('market', 3, 'resolutions', '2027-01-02 17:09:59.773303+00', '76288b595932c59b', 4, '\xcfa25adbae1c4adba5c7730c5ae19cd60680d8acc91f768d5df9d26fec3a75c1', '\xc9c9af13dc28150b6fe729a9efbc6f0daeb50431dc6d23d2718c887bdd5d9fa2', NULL);
INSERT INTO entries VALUES ('rain', 5, 'resolutions', '2027-01-02 17:10:06.678366+00', '76288b595932c59b', 6, '\x16fad0f268a8fc567ad09f7c399a434dcbeaa86f2d8a2e5149de516d51cc7254', '\x35d3cb84d67fcf1e6b8f8337b2f5f4a9e2e13b680469fc950b1513e09e4b5ba8', NULL);
INSERT INTO entries VALUES ('rain', 6, 'resolutions', '2027-01-02 17:10:06.686427+00', '76288b595932c59b', 1, '\x8b7783b20cef4b16684749fd4187c4154967d3fc9787cce31840149dc398074f', '\xbd9d519421825f782e0220888c8d76f1dedd0fe165e3925f3a547025120c13fe', NULL);
INSERT INTO events VALUES ('rain', 0, 2, 'd0', 'Will d0 happen?', '2027-01-02 17:10:04.67195+00', '2027-01-02 17:10:04.77195+00', 1, NULL, NULL, '{"site":"airport"}', '{"humidity":0}', -5039337332408380734);
INSERT INTO events VALUES ('rain', 1, 2, 'd1', 'Will d1 happen?', '2027-01-02 17:10:04.77195+00', '2027-01-02 17:10:04.87195+00', 2, NULL, NULL, '{"site":"port"}', '{"humidity":1e-7}', 2667900910029695324);
INSERT INTO events VALUES ('rain', 2, 2, 'd2', 'Will d2 happen?', '2027-01-02 17:10:04.87195+00', '2027-01-02 17:10:04.97195+00', 1, NULL, NULL, '{"site":"airport"}', '{"humidity":2e-7}', 8752057163858359020);
INSERT INTO events VALUES ('rain', 3, 2, 'd3', 'Will d3 happen?', '2027-01-02 17:10:04.97195+00', '2027-01-02 17:10:05.07195+00', 2, NULL, NULL, '{"site":"port"}', '{"humidity":3e-7}', 4147685409048749498);
INSERT INTO events VALUES ('rain', 4, 2, 'd4', 'Will d4 happen?', '2027-01-02 17:10:05.07195+00', '2027-01-02 17:10:05.17195+00', 1, NULL, NULL, '{"site":"airport"}', '{"humidity":4e-7}', -4976989972503763952);
INSERT INTO events VALUES ('rain', 5, 2, 'd5', 'Will d5 happen?', '2027-01-02 17:10:05.17195+00', '2027-01-02 17:10:05.27195+00', 2, NULL, NULL, '{"site":"port"}', '{"humidity":5e-7}', 278937309321950659);
INSERT INTO events VALUES ('rain', 6, 2, 'far', 'Will far happen?', '2099-07-01 06:00:00+00', '2099-07-02 06:00:00+00', 1, NULL, NULL, NULL, NULL, 5152845821421767931);
INSERT INTO events VALUES ('rain', 7, 2, 'twin', 'Will twin happen?', '2099-07-01 06:00:00+00', '2099-07-02 06:00:00+00', 1, NULL, NULL, NULL, NULL, 3378287153660815667);
INSERT INTO events VALUES ('rain', 8, 2, 'alone', 'Will alone happen?', '2099-07-02 06:00:00+00', '2099-07-03 06:00:00+00', 1, NULL, NULL, NULL, NULL, -2616421345085271488);
INSERT INTO events VALUES ('league', 0, 1, 'm0', 'Will m0 happen?', '2020-01-01 00:00:00+00', '2020-01-02 00:00:00+00', 1, NULL, NULL, NULL, NULL, -4508441835254344459);
INSERT INTO events VALUES ('league', 1, 1, 'm1', 'Will m1 happen?', '2020-01-02 00:00:00+00', '2020-01-03 00:00:00+00', 1, NULL, NULL, NULL, NULL, 7075056960995783451);
INSERT INTO events VALUES ('league', 2, 1, 'm2', 'Will m2 happen?', '2020-01-03 00:00:00+00', '2020-01-04 00:00:00+00', 1, NULL, NULL, NULL, NULL, -1601029447971670807);
INSERT INTO events VALUES ('league', 3, 1, 'm3', 'Will m3 happen?', '2020-01-04 00:00:00+00', '2020-01-05 00:00:00+00', 1, NULL, NULL, NULL, NULL, 7667363082110555992);
INSERT INTO events VALUES ('league', 4, 1, 'final', 'Will final happen?', '2020-01-06 00:00:00+00', '2020-01-07 00:00:00+00', 1, '["Köln","Málaga"]', NULL, NULL, NULL, -3056969552703163911);
INSERT INTO events VALUES ('league', 5, 1, 'next', 'Will next happen?', '2099-07-01 06:00:00+00', '2099-07-02 06:00:00+00', 1, NULL, NULL, NULL, NULL, 4108206661684266367);
INSERT INTO events VALUES ('flu', 0, 1, 'e0', 'Will e0 happen?', '2020-01-01 00:00:00+00', '2020-01-02 00:00:00+00', 1, NULL, NULL, NULL, NULL, -2667546053530241693);
INSERT INTO events VALUES ('flu', 1, 1, 'e1', 'Will e1 happen?', '2020-01-02 00:00:00+00', '2020-01-03 00:00:00+00', 1, NULL, NULL, NULL, NULL, 6190490598217860031);
INSERT INTO events VALUES ('flu', 2, 1, 'e2', 'Will e2 happen?', '2020-01-03 00:00:00+00', '2020-01-04 00:00:00+00', 1, NULL, NULL, NULL, NULL, -8403441449579229750);
INSERT INTO events VALUES ('flu', 3, 1, 'e3', 'Will e3 happen?', '2020-01-04 00:00:00+00', '2020-01-05 00:00:00+00', 1, NULL, NULL, NULL, NULL, -251493875706710218);
INSERT INTO events VALUES ('market', 0, 1, 'q0', 'Will q0 happen?', '2020-01-01 00:00:00+00', '2020-01-02 00:00:00+00', 1, NULL, NULL, NULL, NULL, -4114656235900936401);
INSERT INTO events VALUES ('market', 1, 1, 'q1', 'Will q1 happen?', '2020-01-02 00:00:00+00', '2020-01-03 00:00:00+00', 1, NULL, NULL, NULL, NULL, -2208841459208524256);
INSERT INTO events VALUES ('market', 2, 1, 'q2', 'Will q2 happen?', '2020-01-03 00:00:00+00', '2020-01-04 00:00:00+00', 1, NULL, NULL, NULL, NULL, 8472828793598453661);
INSERT INTO events VALUES ('market', 3, 1, 'q3', 'Will q3 happen?', '2020-01-04 00:00:00+00', '2020-01-05 00:00:00+00', 1, NULL, NULL, NULL, NULL, 6307882189456288599);
INSERT INTO forecasts VALUES ('rain', 0, 3, 0, 0, '2027-01-02 17:09:59.678769+00', '2027-01-02 17:09:59.649659+00', 0.8, NULL);
INSERT INTO forecasts VALUES ('rain', 1, 3, 1, 0, '2027-01-02 17:09:59.678769+00', '2027-01-02 17:09:59.649659+00', 0.3, NULL);
INSERT INTO forecasts VALUES ('rain', 2, 3, 2, 0, '2027-01-02 17:09:59.678769+00', '2027-01-02 17:09:59.649659+00', 0.65, NULL);
INSERT INTO forecasts VALUES ('rain', 3, 3, 3, 0, '2027-01-02 17:09:59.678769+00', '2027-01-02 17:09:59.649659+00', 0.1, NULL);
INSERT INTO forecasts VALUES ('rain', 4, 3, 4, 0, '2027-01-02 17:09:59.678769+00', '2027-01-02 17:09:59.649659+00', 0.9, NULL);
INSERT INTO forecasts VALUES ('rain', 5, 3, 5, 0, '2027-01-02 17:09:59.678769+00', '2027-01-02 17:09:59.649659+00', 0.55, NULL);
INSERT INTO forecasts VALUES ('rain', 6, 3, 0, 1, '2027-01-02 17:09:59.678769+00', '2027-01-02 17:09:59.649659+00', 0.5, NULL);
INSERT INTO forecasts VALUES ('rain', 7, 3, 1, 1, '2027-01-02 17:09:59.678769+00', '2027-01-02 17:09:59.649659+00', 0.5, NULL);
INSERT INTO forecasts VALUES ('rain', 8, 3, 2, 1, '2027-01-02 17:09:59.678769+00', '2027-01-02 17:09:59.649659+00', 0.4, NULL);
INSERT INTO forecasts VALUES ('rain', 9, 3, 3, 1, '2027-01-02 17:09:59.678769+00', '2027-01-02 17:09:59.649659+00', 0.4, NULL);
INSERT INTO forecasts VALUES ('rain', 10, 3, 4, 1, '2027-01-02 17:09:59.678769+00', '2027-01-02 17:09:59.649659+00', 0.6, NULL);
INSERT INTO forecasts VALUES ('rain', 11, 3, 5, 1, '2027-01-02 17:09:59.678769+00', '2027-01-02 17:09:59.649659+00', 1e-05, NULL);
INSERT INTO forecasts VALUES ('rain', 12, 3, 6, 0, '2027-01-02 17:09:59.678769+00', NULL, 0.987654, NULL);
INSERT INTO forecasts VALUES ('rain', 13, 3, 7, 0, '2027-01-02 17:09:59.678769+00', NULL, 0.876543, NULL);
INSERT INTO forecasts VALUES ('rain', 14, 4, 0, 2, '2027-01-02 17:09:59.686319+00', NULL, 0.85, NULL);
INSERT INTO forecasts VALUES ('rain', 15, 4, 8, 3, '2027-01-02 17:09:59.686319+00', NULL, 0.123456, NULL);
INSERT INTO forecasts VALUES ('league', 0, 2, 0, 0, '2019-12-31 23:00:00+00', NULL, NULL, '[0.5,0.3,0.2]');
INSERT INTO forecasts VALUES ('league', 1, 2, 1, 0, '2020-01-01 23:00:00+00', NULL, NULL, '[0.2,0.3,0.5]');
INSERT INTO forecasts VALUES ('league', 2, 2, 2, 0, '2020-01-02 23:00:00+00', NULL, NULL, '[0.333,0.333,0.333]');
INSERT INTO forecasts VALUES ('league', 3, 2, 3, 0, '2020-01-03 23:00:00+00', NULL, NULL, '[0.7,0.2,0.1]');
INSERT INTO forecasts VALUES ('league', 4, 2, 0, 1, '2020-01-01 00:00:00+00', NULL, NULL, '{"odds":[2.1,3.3,3.4]}');
INSERT INTO forecasts VALUES ('league', 5, 2, 1, 1, '2020-01-02 00:00:00+00', NULL, NULL, '{"odds":[2.2,3.3,3.4]}');
INSERT INTO forecasts VALUES ('league', 6, 2, 2, 1, '2020-01-03 00:00:00+00', NULL, NULL, '{"odds":[2.3000000000000003,3.3,3.4]}');
INSERT INTO forecasts VALUES ('league', 7, 2, 3, 1, '2020-01-04 00:00:00+00', NULL, NULL, '{"odds":[2.4,3.3,3.4]}');
INSERT INTO forecasts VALUES ('league', 8, 2, 4, 0, '2020-01-06 00:00:00+00', NULL, NULL, '[0.4,0.6]');
INSERT INTO forecasts VALUES ('league', 9, 2, 4, 1, '2020-01-06 00:00:00+00', NULL, NULL, '{"odds":[1.9,1.9]}');
INSERT INTO forecasts VALUES ('league', 10, 2, 5, 0, '2099-07-01 06:00:00+00', NULL, NULL, '[0.4321,0.3,0.2679]');
INSERT INTO forecasts VALUES ('flu', 0, 2, 0, 0, '2020-01-01 00:00:00+00', NULL, NULL, '[0.5,0.3,0.2]');
INSERT INTO forecasts VALUES ('flu', 1, 2, 1, 0, '2020-01-02 00:00:00+00', NULL, NULL, '[0.2,0.3,0.5]');
INSERT INTO forecasts VALUES ('flu', 2, 2, 2, 0, '2020-01-03 00:00:00+00', NULL, NULL, '[0.333,0.333,0.333]');
INSERT INTO forecasts VALUES ('flu', 3, 2, 3, 0, '2020-01-04 00:00:00+00', NULL, NULL, '[0.7,0.2,0.1]');
INSERT INTO forecasts VALUES ('flu', 4, 2, 0, 1, '2020-01-01 00:00:00+00', NULL, NULL, '[0.25,0.5,0.25]');
INSERT INTO forecasts VALUES ('flu', 5, 2, 1, 1, '2020-01-02 00:00:00+00', NULL, NULL, '[0.25,0.5,0.25]');
INSERT INTO forecasts VALUES ('flu', 6, 2, 2, 1, '2020-01-03 00:00:00+00', NULL, NULL, '[0.25,0.5,0.25]');
INSERT INTO forecasts VALUES ('flu', 7, 2, 3, 1, '2020-01-04 00:00:00+00', NULL, NULL, '[0.25,0.5,0.25]');
INSERT INTO forecasts VALUES ('market', 0, 2, 0, 0, '2020-01-01 00:00:00+00', NULL, 0.7, NULL);
INSERT INTO forecasts VALUES ('market', 1, 2, 1, 0, '2020-01-02 00:00:00+00', NULL, 0.2, NULL);
INSERT INTO forecasts VALUES ('market', 2, 2, 2, 0, '2020-01-03 00:00:00+00', NULL, 0.52, NULL);
INSERT INTO forecasts VALUES ('market', 3, 2, 3, 0, '2020-01-04 00:00:00+00', NULL, 0.9, NULL);
INSERT INTO forecasts VALUES ('market', 4, 2, 0, 1, '2020-01-01 00:00:00+00', NULL, NULL, '{"bid":[0.48],"ask":[0.52]}');
INSERT INTO forecasts VALUES ('market', 5, 2, 1, 1, '2020-01-02 00:00:00+00', NULL, NULL, '{"bid":[0.48],"ask":[0.52]}');
INSERT INTO forecasts VALUES ('market', 6, 2, 2, 1, '2020-01-03 00:00:00+00', NULL, NULL, '{"bid":[0.48],"ask":[0.52]}');
INSERT INTO forecasts VALUES ('market', 7, 2, 3, 1, '2020-01-04 00:00:00+00', NULL, NULL, '{"bid":[0.48],"ask":[0.52]}');
INSERT INTO forecasts VALUES ('market', 8, 2, 0, 2, '2020-01-01 00:00:00+00', NULL, NULL, '{"odds":[1.8,2.1]}');
INSERT INTO forecasts VALUES ('market', 9, 2, 1, 2, '2020-01-02 00:00:00+00', NULL, NULL, '{"odds":[1.8,2.1]}');
INSERT INTO forecasts VALUES ('market', 10, 2, 2, 2, '2020-01-03 00:00:00+00', NULL, NULL, '{"odds":[1.8,2.1]}');
INSERT INTO forecasts VALUES ('market', 11, 2, 3, 2, '2020-01-04 00:00:00+00', NULL, NULL, '{"odds":[1.8,2.1]}');
INSERT INTO heads VALUES ('rain', 7, 2, 9, 4, 16, 7, '\x0db99c6c2a4a76ad685010d83d6a865ee65bf287b6766e7140d890f55af897287e3419424ffec2898e4569232efd7da64ed4488ca9b7ada83bbc9b52bbe52052bd9d519421825f782e0220888c8d76f1dedd0fe165e3925f3a547025120c13fe', '2027-01-02 17:10:06.686427+00', '2027-01-02 17:10:06.945467+00');
INSERT INTO heads VALUES ('league', 5, 1, 6, 2, 11, 6, '\x37c8f174122b8fe737a3a8979c9ff32ad7a6e1bb07d5ddbca051f85ef7bd498113d5671c1038013e4fecf7531e0e1630213f3bdf19f3aa520a8f54954571cea0', '2027-01-02 17:09:59.734977+00', '2027-01-02 17:10:07.081505+00');
INSERT INTO heads VALUES ('flu', 4, 1, 4, 2, 8, 4, '\x0f2d02aac216ad56f50e5c77d952ba144190d83bd1a7af5d6752a4fe553e0038', '2027-01-02 17:09:59.751073+00', '2027-01-02 17:10:07.437884+00');
INSERT INTO heads VALUES ('market', 4, 1, 4, 3, 12, 4, '\x874298df9aa7a83da79819f8550026477077187baf8405b6ab3201de4bdb3386', '2027-01-02 17:09:59.773303+00', '2027-01-02 17:10:07.661941+00');
INSERT INTO keys VALUES ('76288b595932c59b', '\xf2707ab0396e7db788dfd9fcdf5356a57415a13614821f7cafba743aaff36145', 'admin', NULL, NULL, 'set up at start', '2027-01-02 17:09:59.162116+00', NULL);
INSERT INTO ledger_schema_version VALUES ('0001');
INSERT INTO plans VALUES ('rain', 0, 0, '2027-01-02 17:09:59.649659+00', '{"alpha":0.05,"anytime":"range_adaptive","benchmark":{"kind":"uniform"},"bins":10,"brier_scale":"half","clip":null,"combinations":[],"corrections":"latest","covariates":[],"decision_rules":[],"lead_times":["PT0S"],"log_base":"e","margin_removal":"proportional","matching":"intersection","min_coverage":0.5,"period":"P1D","primary_score":"brier","seed":0,"set_alpha":0.1,"settlement":"P30D","tightest_at":250}');
INSERT INTO plans VALUES ('rain', 1, 1, '2027-01-02 17:09:59.667577+00', '{"alpha":0.05,"anytime":"asymptotic","benchmark":{"kind":"base_rate"},"bins":10,"brier_scale":"half","clip":0.000001,"combinations":[{"clip":0.000001,"id":"pool","kind":"linear","members":["emos","naive"]}],"corrections":"latest","covariates":[],"decision_rules":[],"lead_times":["PT0S"],"log_base":"e","margin_removal":"proportional","matching":"intersection","min_coverage":0.5,"period":"P1D","primary_score":"log","seed":0,"set_alpha":0.1,"settlement":"P30D","tightest_at":250}');
INSERT INTO plans VALUES ('league', 0, 0, '2027-01-02 17:09:59.714868+00', '{"alpha":0.05,"anytime":"asymptotic","benchmark":{"kind":"model","model":"book"},"bins":10,"brier_scale":"sum","clip":null,"combinations":[],"corrections":"latest","covariates":[],"decision_rules":[],"lead_times":["PT0S"],"log_base":"e","margin_removal":"shin","matching":"intersection","min_coverage":0.8,"period":"P1D","primary_score":"brier","seed":0,"set_alpha":0.1,"settlement":"P30D","tightest_at":250}');
INSERT INTO plans VALUES ('flu', 0, 0, '2027-01-02 17:09:59.73903+00', '{"alpha":0.05,"anytime":"range_adaptive","benchmark":{"kind":"uniform"},"bins":10,"brier_scale":"sum","clip":null,"combinations":[],"corrections":"latest","covariates":[],"decision_rules":[],"lead_times":["PT0S"],"log_base":"e","margin_removal":"proportional","matching":"intersection","min_coverage":0.8,"period":"P1D","primary_score":"rps","seed":0,"set_alpha":0.1,"settlement":"P30D","tightest_at":250}');
INSERT INTO plans VALUES ('market', 0, 0, '2027-01-02 17:09:59.756209+00', '{"alpha":0.05,"anytime":"range_adaptive","benchmark":{"kind":"uniform"},"bins":10,"brier_scale":"half","clip":null,"combinations":[],"corrections":"latest","covariates":[],"decision_rules":[{"cost":0.02,"delay":"PT0S","id":"value","margin":0.05,"market":"market","model":"a","sides":"both","stake":1}],"lead_times":["PT0S"],"log_base":"e","margin_removal":"proportional","matching":"intersection","min_coverage":0.8,"period":"P1D","primary_score":"brier","seed":0,"set_alpha":0.1,"settlement":"P30D","tightest_at":250}');
INSERT INTO replies VALUES ('rain', '\x0ad2eef8e7124aea09838723132abef867caafff0da5e198f4276d9c46a73285', '\x73b56446513cd5af80d6ff151eb01361b83703054b55727b5e2d5d61fc741470', '{"study":"rain","count":14,"skipped":0,"dry_run":false,"position":3,"recorded_at":"2027-01-02T17:09:59.678769Z","seed":"8d106d6b235c7052605214750194f4ce0482cc0f1cffa1f80aea233bb42ef2df"}');
INSERT INTO resolutions VALUES ('league', 0, 3, 0, 'resolved', 0, 'Airport gauge', NULL, NULL, NULL, false, -4512621581020656078);
INSERT INTO resolutions VALUES ('league', 1, 3, 1, 'resolved', 1, 'Airport gauge', NULL, NULL, NULL, false, -6421248089110159890);
INSERT INTO resolutions VALUES ('league', 2, 3, 2, 'resolved', 2, 'Airport gauge', NULL, NULL, '2020-01-03 01:00:00+00', false, 3946720401288470726);
INSERT INTO resolutions VALUES ('league', 3, 3, 3, 'disputed', NULL, NULL, NULL, 'Two gauges disagree', NULL, false, 6471354747425464962);
INSERT INTO resolutions VALUES ('league', 4, 3, 4, 'resolved', 1, 'Airport gauge', NULL, NULL, NULL, false, -5390032267447106770);
INSERT INTO resolutions VALUES ('league', 5, 4, 1, 'resolved', 2, 'Airport gauge', NULL, 'The first reading was wrong', '2020-01-02 02:00:00+00', true, -7545758766035793772);
INSERT INTO resolutions VALUES ('flu', 0, 3, 0, 'resolved', 0, 'Airport gauge', NULL, NULL, NULL, false, -6734259900968199680);
INSERT INTO resolutions VALUES ('flu', 1, 3, 1, 'resolved', 2, 'Airport gauge', NULL, NULL, NULL, false, -2190961153786656791);
INSERT INTO resolutions VALUES ('flu', 2, 3, 2, 'resolved', 1, 'Airport gauge', NULL, NULL, NULL, false, 4312814681298090332);
INSERT INTO resolutions VALUES ('flu', 3, 3, 3, 'resolved', 2, 'Airport gauge', NULL, NULL, NULL, false, -7293812153212517173);
INSERT INTO resolutions VALUES ('market', 0, 3, 0, 'resolved', 1, 'Airport gauge', NULL, NULL, NULL, false, -8817541401159001209);
INSERT INTO resolutions VALUES ('market', 1, 3, 1, 'resolved', 0, 'Airport gauge', NULL, NULL, NULL, false, -5956609512706753969);
INSERT INTO resolutions VALUES ('market', 2, 3, 2, 'resolved', 1, 'Airport gauge', NULL, NULL, NULL, false, 4420973362792650238);
INSERT INTO resolutions VALUES ('market', 3, 3, 3, 'resolved', 0, 'Airport gauge', NULL, NULL, NULL, false, 1827155897728584801);
INSERT INTO resolutions VALUES ('rain', 0, 5, 0, 'resolved', 1, 'Airport gauge', 'first print', NULL, NULL, false, -5438591373298269947);
INSERT INTO resolutions VALUES ('rain', 1, 5, 1, 'resolved', 1, 'Airport gauge', 'first print', NULL, NULL, false, 1418982462330785145);
INSERT INTO resolutions VALUES ('rain', 2, 5, 2, 'resolved', 1, 'Airport gauge', 'first print', NULL, NULL, false, 1642411216228193297);
INSERT INTO resolutions VALUES ('rain', 3, 5, 3, 'resolved', 0, 'Airport gauge', 'first print', NULL, NULL, false, -5413185567633590087);
INSERT INTO resolutions VALUES ('rain', 4, 5, 4, 'resolved', 1, 'Airport gauge', 'first print', NULL, NULL, false, -7633445955589497565);
INSERT INTO resolutions VALUES ('rain', 5, 5, 5, 'void', NULL, NULL, NULL, 'The gauge broke', NULL, false, -1682835160100913255);
INSERT INTO resolutions VALUES ('rain', 6, 6, 1, 'resolved', 0, 'Airport gauge', NULL, 'The first reading was wrong', '2027-01-02 17:10:04.67195+00', true, -3552089094178037623);
INSERT INTO signers VALUES (0, '\xc89b7cdead295ea7f2095158d97c75f6e50be33ed82c473aa13c5533718b8551', '2027-01-02 17:09:59.168267+00');
INSERT INTO studies VALUES ('rain', 'Rain – live', 'binary', 'live', 'public', NULL, NULL, '{"source":"Airport gauge","criteria":"Over 0.2 mm in the day"}', NULL, NULL);
INSERT INTO studies VALUES ('league', 'A test', 'categorical', 'retrospective', 'private', NULL, '["home","draw","away"]', '{"source":"Airport gauge","criteria":"Over 0.2 mm in the day"}', NULL, true);
INSERT INTO studies VALUES ('flu', 'A test', 'ordinal', 'retrospective', 'private', NULL, '["low","medium","high"]', '{"source":"Airport gauge","criteria":"Over 0.2 mm in the day"}', NULL, NULL);
INSERT INTO studies VALUES ('market', 'A test', 'binary', 'retrospective', 'private', NULL, NULL, '{"source":"Airport gauge","criteria":"Over 0.2 mm in the day"}', NULL, NULL);
INSERT INTO versions VALUES ('rain', 0, 3, 'emos', '1', '1');
INSERT INTO versions VALUES ('rain', 1, 3, 'naive', '1', '1');
INSERT INTO versions VALUES ('rain', 2, 4, 'emos', '2', '1');
INSERT INTO versions VALUES ('rain', 3, 4, 'newcomer', '1', '1');
INSERT INTO versions VALUES ('league', 0, 2, 'elo', '1', '1');
INSERT INTO versions VALUES ('league', 1, 2, 'book', '1', '1');
INSERT INTO versions VALUES ('flu', 0, 2, 'sir', '1', '1');
INSERT INTO versions VALUES ('flu', 1, 2, 'flat', '1', '1');
INSERT INTO versions VALUES ('market', 0, 2, 'a', '1', '1');
INSERT INTO versions VALUES ('market', 1, 2, 'market', '1', '1');
INSERT INTO versions VALUES ('market', 2, 2, 'book', '1', '1');
ALTER TABLE ONLY entries
    ADD CONSTRAINT entries_pk PRIMARY KEY (study, "position");
ALTER TABLE ONLY events
    ADD CONSTRAINT events_pk PRIMARY KEY (study, number);
ALTER TABLE ONLY events
    ADD CONSTRAINT events_study_id_unique UNIQUE (study, id);
ALTER TABLE ONLY forecasts
    ADD CONSTRAINT forecasts_pk PRIMARY KEY (study, number);
ALTER TABLE ONLY heads
    ADD CONSTRAINT heads_pk PRIMARY KEY (study);
ALTER TABLE ONLY keys
    ADD CONSTRAINT keys_digest_unique UNIQUE (digest);
ALTER TABLE ONLY keys
    ADD CONSTRAINT keys_pk PRIMARY KEY (id);
ALTER TABLE ONLY ledger_schema_version
    ADD CONSTRAINT ledger_schema_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY plans
    ADD CONSTRAINT plans_pk PRIMARY KEY (study, number);
ALTER TABLE ONLY replies
    ADD CONSTRAINT replies_pk PRIMARY KEY (study, request);
ALTER TABLE ONLY resolutions
    ADD CONSTRAINT resolutions_pk PRIMARY KEY (study, number);
ALTER TABLE ONLY restarts
    ADD CONSTRAINT restarts_pk PRIMARY KEY (study, number);
ALTER TABLE ONLY signers
    ADD CONSTRAINT signers_pk PRIMARY KEY (number);
ALTER TABLE ONLY studies
    ADD CONSTRAINT studies_pk PRIMARY KEY (id);
ALTER TABLE ONLY subtrees
    ADD CONSTRAINT subtrees_pk PRIMARY KEY (study, level, number);
ALTER TABLE ONLY timestamps
    ADD CONSTRAINT timestamps_pk PRIMARY KEY (study, size);
ALTER TABLE ONLY versions
    ADD CONSTRAINT versions_pk PRIMARY KEY (study, number);
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON entries FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE entries ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON events FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE events ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON forecasts FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE forecasts ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON heads FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE heads ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON keys FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE keys ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON plans FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE plans ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON replies FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE replies ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON resolutions FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE resolutions ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON restarts FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE restarts ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON signers FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE signers ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON studies FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE studies ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON subtrees FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE subtrees ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON timestamps FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE timestamps ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_delete BEFORE DELETE OR TRUNCATE ON versions FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
ALTER TABLE versions ENABLE ALWAYS TRIGGER no_delete;
CREATE TRIGGER no_update BEFORE UPDATE ON entries FOR EACH ROW WHEN (true) EXECUTE FUNCTION refuse_change();
ALTER TABLE entries ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON events FOR EACH ROW WHEN (true) EXECUTE FUNCTION refuse_change();
ALTER TABLE events ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON forecasts FOR EACH ROW WHEN (true) EXECUTE FUNCTION refuse_change();
ALTER TABLE forecasts ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON heads FOR EACH ROW WHEN (((new.study <> old.study) OR (new.entries < old.entries) OR (new.plans < old.plans) OR (new.events < old.events) OR (new.versions < old.versions) OR (new.forecasts < old.forecasts) OR (new.resolutions < old.resolutions) OR (new.recorded_at < old.recorded_at) OR (new.clock < old.clock) OR ((new.entries = old.entries) AND (new.frontier <> old.frontier)))) EXECUTE FUNCTION refuse_change();
ALTER TABLE heads ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON keys FOR EACH ROW WHEN (((old.revoked_at IS NOT NULL) OR (new.id IS DISTINCT FROM old.id) OR (new.digest IS DISTINCT FROM old.digest) OR (new.role IS DISTINCT FROM old.role) OR (new.study IS DISTINCT FROM old.study) OR (new.models IS DISTINCT FROM old.models) OR (new.label IS DISTINCT FROM old.label) OR (new.created_at IS DISTINCT FROM old.created_at))) EXECUTE FUNCTION refuse_change();
ALTER TABLE keys ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON plans FOR EACH ROW WHEN (true) EXECUTE FUNCTION refuse_change();
ALTER TABLE plans ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON replies FOR EACH ROW WHEN (true) EXECUTE FUNCTION refuse_change();
ALTER TABLE replies ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON resolutions FOR EACH ROW WHEN (true) EXECUTE FUNCTION refuse_change();
ALTER TABLE resolutions ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON restarts FOR EACH ROW WHEN (true) EXECUTE FUNCTION refuse_change();
ALTER TABLE restarts ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON signers FOR EACH ROW WHEN (true) EXECUTE FUNCTION refuse_change();
ALTER TABLE signers ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON studies FOR EACH ROW WHEN (true) EXECUTE FUNCTION refuse_change();
ALTER TABLE studies ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON subtrees FOR EACH ROW WHEN (true) EXECUTE FUNCTION refuse_change();
ALTER TABLE subtrees ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON timestamps FOR EACH ROW WHEN (true) EXECUTE FUNCTION refuse_change();
ALTER TABLE timestamps ENABLE ALWAYS TRIGGER no_update;
CREATE TRIGGER no_update BEFORE UPDATE ON versions FOR EACH ROW WHEN (true) EXECUTE FUNCTION refuse_change();
ALTER TABLE versions ENABLE ALWAYS TRIGGER no_update;
ALTER TABLE ONLY events
    ADD CONSTRAINT events_entries_fk FOREIGN KEY (study, "position") REFERENCES entries(study, "position");
ALTER TABLE ONLY heads
    ADD CONSTRAINT heads_studies_fk FOREIGN KEY (study) REFERENCES studies(id);
ALTER TABLE ONLY plans
    ADD CONSTRAINT plans_entries_fk FOREIGN KEY (study, "position") REFERENCES entries(study, "position");
ALTER TABLE ONLY resolutions
    ADD CONSTRAINT resolutions_entries_fk FOREIGN KEY (study, "position") REFERENCES entries(study, "position");
ALTER TABLE ONLY resolutions
    ADD CONSTRAINT resolutions_events_fk FOREIGN KEY (study, event) REFERENCES events(study, number);
ALTER TABLE ONLY versions
    ADD CONSTRAINT versions_entries_fk FOREIGN KEY (study, "position") REFERENCES entries(study, "position");
