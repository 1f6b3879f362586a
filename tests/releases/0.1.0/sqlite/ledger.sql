BEGIN TRANSACTION;
CREATE TABLE entries (
	study TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	recorded_at BIGINT NOT NULL, 
	sent_by TEXT NOT NULL, 
	count INTEGER NOT NULL, 
	manifest BLOB NOT NULL, 
	leaf BLOB NOT NULL, 
	seed BLOB, 
	CONSTRAINT entries_pk PRIMARY KEY (study, position), 
	CONSTRAINT entries_kind CHECK (kind IN ('study', 'plan', 'events', 'forecasts', 'resolutions')), 
	CONSTRAINT entries_study_first CHECK ((position = 0) = (kind = 'study'))
)
 WITHOUT ROWID

;
INSERT INTO "entries" VALUES('flu',0,'study',1798909790167993,'a30ffd4adda2e88b',1,X'DF50EC68B1C6EA281B0DE0FF024CD8B1DA6C7F68BA3EF1A39F4C6EFC2523B5E6',X'FDCACE380B770E7C19559FE3F023F466B731D6BF6D0CD3C0DDAD908BEA4030C1',NULL);
INSERT INTO "entries" VALUES('flu',1,'events',1798909790172172,'a30ffd4adda2e88b',4,X'E3DEAFE25F7EE08D86555297C163F36FCA6232D10CCC7E39BEEE331A06589E35',X'F903FF88055933A48BF9051E1188568F1EDF7BD4003BC786AD1024372B5A6DF0',NULL);
INSERT INTO "entries" VALUES('flu',2,'forecasts',1798909790174568,'a30ffd4adda2e88b',8,X'B907B98BDF16CE1F6E51AF3976C6B9D7DB17E18E49EDF8AD8D8DA28C0C886397',X'B53CF9C5A53287B115A59589C7B8CEABFF2C44A6E65B9754AC4F92DB20366F2F',X'79A76639054A8FD45D7BE6B90AF3CF374B255D42B160E39F85D98CF032C39313');
INSERT INTO "entries" VALUES('flu',3,'resolutions',1798909790176384,'a30ffd4adda2e88b',4,X'3459A5ABA260FA80FA133119AEC95B6FB495311829944D6271D41E312A2DA6C7',X'3B09AAD2047D689E4D8D216C958E72F90093412CC664693C581B8304DF89E15A',NULL);
INSERT INTO "entries" VALUES('league',0,'study',1798909790150792,'a30ffd4adda2e88b',1,X'AE71047537925FD5E22FBAC1258F81FE60117ECABBC151849A12900A3CBF0394',X'C48815B53E3454C15CC1B299B74BC4EA4027094082CD69B376C0631982D50425',NULL);
INSERT INTO "entries" VALUES('league',1,'events',1798909790156149,'a30ffd4adda2e88b',6,X'B5CFBEBF61180257DE4FFA825172FEBBFFB72FAB5442F19E892DA058A89D23FA',X'ABFD93D2B93AAFC79CAD4889C42B169ED970B13C18889CC18C2F5DF1447DED47',NULL);
INSERT INTO "entries" VALUES('league',2,'forecasts',1798909790160530,'a30ffd4adda2e88b',11,X'0281DA50064F556F2DBA00D419226F4EEF0CE814934C59668843FEEAB2F372A4',X'188E893AC28E0B6E85D137AE3E2E9024FCE37413BE5B48E8A82E35D23A258556',X'0962CC804530BED82DC2872618EE74341349F73E5B3C44BCF51F92E250C92AAD');
INSERT INTO "entries" VALUES('league',3,'resolutions',1798909790162847,'a30ffd4adda2e88b',5,X'BEEB134F5873965CB10B69F9582BAB14D03A76B0FC2AC0AB4C72E27B0EF20CCB',X'134C84AFB98C742DD95F80CA20769A90AB4C6AC1CEF50128A1C9D39382552EB1',NULL);
INSERT INTO "entries" VALUES('league',4,'resolutions',1798909790165034,'a30ffd4adda2e88b',1,X'0AA6C93ED6F1F7E1CF9A3EDF31598CFE996F7C127A0C8DBC8EFDD97355E420E5',X'25027D2968D9E616BA4524EC89F21FE33C9688C0ED0735E178C9B1AD5C83179F',NULL);
INSERT INTO "entries" VALUES('market',0,'study',1798909790179014,'a30ffd4adda2e88b',1,X'E25B0358B7465B0BF24D059EDC154AEB7C1554AE78EBAA656EB695A3D6115D25',X'DE3BDD2F0F79DBCE6808EBACBFD05DC260E32877C3F5CEC400EC4FCFD29F3100',NULL);
INSERT INTO "entries" VALUES('market',1,'events',1798909790183020,'a30ffd4adda2e88b',4,X'1AD3D60B39CD9F6A14DCB71F746CBDAD942276FF9E6EBB847BDA44286C68E74F',X'EED23D1BACDB971A9A964D58857C8B3A60E67906589299546C4102B7AF14BF15',NULL);
INSERT INTO "entries" VALUES('market',2,'forecasts',1798909790185579,'a30ffd4adda2e88b',12,X'6EA175DA3EFEEC2661D55A738653F9AB62F3FCB47BF2793F9566C0760551E0F0',X'74B2A264EDFCB93781A2003DA47EA35B7AB8928A0660121242350780927C76DD',X'5BC655FEE900AABD18B4A9E9974CF7756A0107AB49AA267DAE22CB6871854BB4');
INSERT INTO "entries" VALUES('market',3,'resolutions',1798909790188001,'a30ffd4adda2e88b',4,X'CFA25ADBAE1C4ADBA5C7730C5AE19CD60680D8ACC91F768D5DF9D26FEC3A75C1',X'DEBDA0654E6E2B69CA2F5634DF7D61B9F099DA970E4811457E17DCA157903730',NULL);
INSERT INTO "entries" VALUES('rain',0,'study',1798909790094751,'a30ffd4adda2e88b',1,X'78D4D8A86FEAD9AC67BA8E4DCC9E2505A1E6B0145893116AAC5AF8A6B023D8A0',X'CAE10A9E3D6D529943CA7AA17718DD656CB4CD37B0F598C8612B0F22C8A2DAE5',NULL);
INSERT INTO "entries" VALUES('rain',1,'plan',1798909790107188,'a30ffd4adda2e88b',1,X'3423290F3AE2D002C116C06F076E759BAEAA63DCF6DC3A71BC37E5FC63088824',X'C73E2B2D14E63B70AFA9E083E62C0DAB28221841DEED9A4BD2D5F4A270A49C5E',NULL);
INSERT INTO "entries" VALUES('rain',2,'events',1798909790112138,'a30ffd4adda2e88b',9,X'24CE854E558E24A6DA7B8B250E841D22707AA43A0A759CDCC8B41C163BD829DA',X'3BD11F607C6BC20B98B26B6AC25439C2DA38A4AC5A69F7A9399B871E79B8680F',NULL);
INSERT INTO "entries" VALUES('rain',3,'forecasts',1798909790116218,'a30ffd4adda2e88b',14,X'CB8E008D278BB52AA63605736D542DEF7EEABB3C8800FE6F144FAD18E17338CF',X'5154EA6E7CE1DF30D81CE95A3BABCEA03D1ACC1BC27A41F7EC89366106384268',X'E92FCCC3BB919B6820D34F99D5A8D12E56E5782A1655ECC7FA64E46B996A2377');
INSERT INTO "entries" VALUES('rain',4,'forecasts',1798909790121479,'a30ffd4adda2e88b',2,X'BA55B89509E78E23B2278086CC1017FF3B694A0269DC83CC73969DAF2A4A0B44',X'70960FB021EDC8E9670A5C2594223619A16A78C08F340AF8E92B8233902FCCB5',X'A45C73C86CAFF10B8A6AF7109DF69F862A35408FFE4F1B6359A1BABEF42A42B5');
INSERT INTO "entries" VALUES('rain',5,'resolutions',1798909797112363,'a30ffd4adda2e88b',6,X'16FAD0F268A8FC567AD09F7C399A434DCBEAA86F2D8A2E5149DE516D51CC7254',X'1333726635FFD3E0252E31AD9ECAA78D387C7DBB0AF3657331FAB0EB98DC5BB3',NULL);
INSERT INTO "entries" VALUES('rain',6,'resolutions',1798909797116731,'a30ffd4adda2e88b',1,X'6DAD3E991AA3FE1AC4C7F50A62B51C33CFD3AD30B2772220EE5A09763F51EF44',X'D280EE05ACFD3DF5C6D7A9616AC42F9B0B2F97FC61BAB8838DD2179D46A0D8EE',NULL);
CREATE TABLE events (
	study TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	question TEXT NOT NULL, 
	closes_at BIGINT NOT NULL, 
	resolves_at BIGINT NOT NULL, 
	weight DOUBLE NOT NULL, 
	outcomes TEXT, 
	resolution_rule TEXT, 
	tags TEXT, 
	covariates TEXT, 
	fingerprint BIGINT NOT NULL, 
	CONSTRAINT events_pk PRIMARY KEY (study, number), 
	CONSTRAINT events_entries_fk FOREIGN KEY(study, position) REFERENCES entries (study, position), 
	CONSTRAINT events_study_id_unique UNIQUE (study, id), 
	CONSTRAINT events_resolves_after_closing CHECK (resolves_at >= closes_at), 
	CONSTRAINT events_weight CHECK (weight BETWEEN 0 AND 1e12)
)
 WITHOUT ROWID

;
INSERT INTO "events" VALUES('flu',0,1,'e0','Will e0 happen?',1577836800000000,1577923200000000,1.0,NULL,NULL,NULL,NULL,-2667546053530241693);
INSERT INTO "events" VALUES('flu',1,1,'e1','Will e1 happen?',1577923200000000,1578009600000000,1.0,NULL,NULL,NULL,NULL,6190490598217860031);
INSERT INTO "events" VALUES('flu',2,1,'e2','Will e2 happen?',1578009600000000,1578096000000000,1.0,NULL,NULL,NULL,NULL,-8403441449579229750);
INSERT INTO "events" VALUES('flu',3,1,'e3','Will e3 happen?',1578096000000000,1578182400000000,1.0,NULL,NULL,NULL,NULL,-251493875706710218);
INSERT INTO "events" VALUES('league',0,1,'m0','Will m0 happen?',1577836800000000,1577923200000000,1.0,NULL,NULL,NULL,NULL,-4508441835254344459);
INSERT INTO "events" VALUES('league',1,1,'m1','Will m1 happen?',1577923200000000,1578009600000000,1.0,NULL,NULL,NULL,NULL,7075056960995783451);
INSERT INTO "events" VALUES('league',2,1,'m2','Will m2 happen?',1578009600000000,1578096000000000,1.0,NULL,NULL,NULL,NULL,-1601029447971670807);
INSERT INTO "events" VALUES('league',3,1,'m3','Will m3 happen?',1578096000000000,1578182400000000,1.0,NULL,NULL,NULL,NULL,7667363082110555992);
INSERT INTO "events" VALUES('league',4,1,'final','Will final happen?',1578268800000000,1578355200000000,1.0,'["Köln","Málaga"]',NULL,NULL,NULL,-3056969552703163911);
INSERT INTO "events" VALUES('league',5,1,'next','Will next happen?',4086568800000000,4086655200000000,1.0,NULL,NULL,NULL,NULL,4108206661684266367);
INSERT INTO "events" VALUES('market',0,1,'q0','Will q0 happen?',1577836800000000,1577923200000000,1.0,NULL,NULL,NULL,NULL,-4114656235900936401);
INSERT INTO "events" VALUES('market',1,1,'q1','Will q1 happen?',1577923200000000,1578009600000000,1.0,NULL,NULL,NULL,NULL,-2208841459208524256);
INSERT INTO "events" VALUES('market',2,1,'q2','Will q2 happen?',1578009600000000,1578096000000000,1.0,NULL,NULL,NULL,NULL,8472828793598453661);
INSERT INTO "events" VALUES('market',3,1,'q3','Will q3 happen?',1578096000000000,1578182400000000,1.0,NULL,NULL,NULL,NULL,6307882189456288599);
INSERT INTO "events" VALUES('rain',0,2,'d0','Will d0 happen?',1798909795109959,1798909795209959,1.0,NULL,NULL,'{"site":"airport"}','{"humidity":0}',-1956807676509196766);
INSERT INTO "events" VALUES('rain',1,2,'d1','Will d1 happen?',1798909795209959,1798909795309959,2.0,NULL,NULL,'{"site":"port"}','{"humidity":1e-7}',-3821158573414590432);
INSERT INTO "events" VALUES('rain',2,2,'d2','Will d2 happen?',1798909795309959,1798909795409959,1.0,NULL,NULL,'{"site":"airport"}','{"humidity":2e-7}',-5298582362499858694);
INSERT INTO "events" VALUES('rain',3,2,'d3','Will d3 happen?',1798909795409959,1798909795509959,2.0,NULL,NULL,'{"site":"port"}','{"humidity":3e-7}',-5131433957470647841);
INSERT INTO "events" VALUES('rain',4,2,'d4','Will d4 happen?',1798909795509959,1798909795609959,1.0,NULL,NULL,'{"site":"airport"}','{"humidity":4e-7}',8404211595445226402);
INSERT INTO "events" VALUES('rain',5,2,'d5','Will d5 happen?',1798909795609959,1798909795709959,2.0,NULL,NULL,'{"site":"port"}','{"humidity":5e-7}',-4262924412406755485);
INSERT INTO "events" VALUES('rain',6,2,'far','Will far happen?',4086568800000000,4086655200000000,1.0,NULL,NULL,NULL,NULL,5152845821421767931);
INSERT INTO "events" VALUES('rain',7,2,'twin','Will twin happen?',4086568800000000,4086655200000000,1.0,NULL,NULL,NULL,NULL,3378287153660815667);
INSERT INTO "events" VALUES('rain',8,2,'alone','Will alone happen?',4086655200000000,4086741600000000,1.0,NULL,NULL,NULL,NULL,-2616421345085271488);
CREATE TABLE forecasts (
	study TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	event INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	issued_at BIGINT NOT NULL, 
	data_cutoff BIGINT, 
	probability DOUBLE, 
	probabilities TEXT, 
	CONSTRAINT forecasts_pk PRIMARY KEY (study, number), 
	CONSTRAINT forecasts_probability CHECK (probability BETWEEN 0 AND 1), 
	CONSTRAINT forecasts_one_form CHECK ((probability IS NULL) <> (probabilities IS NULL)), 
	CONSTRAINT forecasts_cutoff CHECK (data_cutoff <= issued_at)
)
 WITHOUT ROWID

;
INSERT INTO "forecasts" VALUES('flu',0,2,0,0,1577836800000000,NULL,NULL,'[0.5,0.3,0.2]');
INSERT INTO "forecasts" VALUES('flu',1,2,1,0,1577923200000000,NULL,NULL,'[0.2,0.3,0.5]');
INSERT INTO "forecasts" VALUES('flu',2,2,2,0,1578009600000000,NULL,NULL,'[0.333,0.333,0.333]');
INSERT INTO "forecasts" VALUES('flu',3,2,3,0,1578096000000000,NULL,NULL,'[0.7,0.2,0.1]');
INSERT INTO "forecasts" VALUES('flu',4,2,0,1,1577836800000000,NULL,NULL,'[0.25,0.5,0.25]');
INSERT INTO "forecasts" VALUES('flu',5,2,1,1,1577923200000000,NULL,NULL,'[0.25,0.5,0.25]');
INSERT INTO "forecasts" VALUES('flu',6,2,2,1,1578009600000000,NULL,NULL,'[0.25,0.5,0.25]');
INSERT INTO "forecasts" VALUES('flu',7,2,3,1,1578096000000000,NULL,NULL,'[0.25,0.5,0.25]');
INSERT INTO "forecasts" VALUES('league',0,2,0,0,1577833200000000,NULL,NULL,'[0.5,0.3,0.2]');
INSERT INTO "forecasts" VALUES('league',1,2,1,0,1577919600000000,NULL,NULL,'[0.2,0.3,0.5]');
INSERT INTO "forecasts" VALUES('league',2,2,2,0,1578006000000000,NULL,NULL,'[0.333,0.333,0.333]');
INSERT INTO "forecasts" VALUES('league',3,2,3,0,1578092400000000,NULL,NULL,'[0.7,0.2,0.1]');
INSERT INTO "forecasts" VALUES('league',4,2,0,1,1577836800000000,NULL,NULL,'{"odds":[2.1,3.3,3.4]}');
INSERT INTO "forecasts" VALUES('league',5,2,1,1,1577923200000000,NULL,NULL,'{"odds":[2.2,3.3,3.4]}');
INSERT INTO "forecasts" VALUES('league',6,2,2,1,1578009600000000,NULL,NULL,'{"odds":[2.3000000000000003,3.3,3.4]}');
INSERT INTO "forecasts" VALUES('league',7,2,3,1,1578096000000000,NULL,NULL,'{"odds":[2.4,3.3,3.4]}');
INSERT INTO "forecasts" VALUES('league',8,2,4,0,1578268800000000,NULL,NULL,'[0.4,0.6]');
INSERT INTO "forecasts" VALUES('league',9,2,4,1,1578268800000000,NULL,NULL,'{"odds":[1.9,1.9]}');
INSERT INTO "forecasts" VALUES('league',10,2,5,0,4086568800000000,NULL,NULL,'[0.4321,0.3,0.2679]');
INSERT INTO "forecasts" VALUES('market',0,2,0,0,1577836800000000,NULL,0.7,NULL);
INSERT INTO "forecasts" VALUES('market',1,2,1,0,1577923200000000,NULL,0.2,NULL);
INSERT INTO "forecasts" VALUES('market',2,2,2,0,1578009600000000,NULL,0.52,NULL);
INSERT INTO "forecasts" VALUES('market',3,2,3,0,1578096000000000,NULL,0.9,NULL);
INSERT INTO "forecasts" VALUES('market',4,2,0,1,1577836800000000,NULL,NULL,'{"bid":[0.48],"ask":[0.52]}');
INSERT INTO "forecasts" VALUES('market',5,2,1,1,1577923200000000,NULL,NULL,'{"bid":[0.48],"ask":[0.52]}');
INSERT INTO "forecasts" VALUES('market',6,2,2,1,1578009600000000,NULL,NULL,'{"bid":[0.48],"ask":[0.52]}');
INSERT INTO "forecasts" VALUES('market',7,2,3,1,1578096000000000,NULL,NULL,'{"bid":[0.48],"ask":[0.52]}');
INSERT INTO "forecasts" VALUES('market',8,2,0,2,1577836800000000,NULL,NULL,'{"odds":[1.8,2.1]}');
INSERT INTO "forecasts" VALUES('market',9,2,1,2,1577923200000000,NULL,NULL,'{"odds":[1.8,2.1]}');
INSERT INTO "forecasts" VALUES('market',10,2,2,2,1578009600000000,NULL,NULL,'{"odds":[1.8,2.1]}');
INSERT INTO "forecasts" VALUES('market',11,2,3,2,1578096000000000,NULL,NULL,'{"odds":[1.8,2.1]}');
INSERT INTO "forecasts" VALUES('rain',0,3,0,0,1798909790116218,1798909790094751,0.8,NULL);
INSERT INTO "forecasts" VALUES('rain',1,3,1,0,1798909790116218,1798909790094751,0.3,NULL);
INSERT INTO "forecasts" VALUES('rain',2,3,2,0,1798909790116218,1798909790094751,0.65,NULL);
INSERT INTO "forecasts" VALUES('rain',3,3,3,0,1798909790116218,1798909790094751,0.1,NULL);
INSERT INTO "forecasts" VALUES('rain',4,3,4,0,1798909790116218,1798909790094751,0.9,NULL);
INSERT INTO "forecasts" VALUES('rain',5,3,5,0,1798909790116218,1798909790094751,0.55,NULL);
INSERT INTO "forecasts" VALUES('rain',6,3,0,1,1798909790116218,1798909790094751,0.5,NULL);
INSERT INTO "forecasts" VALUES('rain',7,3,1,1,1798909790116218,1798909790094751,0.5,NULL);
INSERT INTO "forecasts" VALUES('rain',8,3,2,1,1798909790116218,1798909790094751,0.4,NULL);
INSERT INTO "forecasts" VALUES('rain',9,3,3,1,1798909790116218,1798909790094751,0.4,NULL);
INSERT INTO "forecasts" VALUES('rain',10,3,4,1,1798909790116218,1798909790094751,0.6,NULL);
INSERT INTO "forecasts" VALUES('rain',11,3,5,1,1798909790116218,1798909790094751,1.0e-05,NULL);
INSERT INTO "forecasts" VALUES('rain',12,3,6,0,1798909790116218,NULL,0.987654,NULL);
INSERT INTO "forecasts" VALUES('rain',13,3,7,0,1798909790116218,NULL,0.876543,NULL);
INSERT INTO "forecasts" VALUES('rain',14,4,0,2,1798909790121479,NULL,0.85,NULL);
INSERT INTO "forecasts" VALUES('rain',15,4,8,3,1798909790121479,NULL,0.123456,NULL);
CREATE TABLE heads (
	study TEXT NOT NULL, 
	entries INTEGER NOT NULL, 
	plans INTEGER NOT NULL, 
	events INTEGER NOT NULL, 
	versions INTEGER NOT NULL, 
	forecasts INTEGER NOT NULL, 
	resolutions INTEGER NOT NULL, 
	frontier BLOB NOT NULL, 
	recorded_at BIGINT NOT NULL, 
	clock BIGINT NOT NULL, 
	CONSTRAINT heads_pk PRIMARY KEY (study), 
	CONSTRAINT heads_studies_fk FOREIGN KEY(study) REFERENCES studies (id)
);
INSERT INTO "heads" VALUES('rain',7,2,9,4,16,7,X'926B2B8AA21F55658225A5FF23A7A3A287FAF8CCB59A984EA4476DFAECB05FAC8027FAC813E782279D0DD4668BE937B1DE88FC97C8EADD4D20680E434D7D020FD280EE05ACFD3DF5C6D7A9616AC42F9B0B2F97FC61BAB8838DD2179D46A0D8EE',1798909797116731,1798909797195054);
INSERT INTO "heads" VALUES('league',5,1,6,2,11,6,X'2C3904440E96603E1E1E465DF082C8A53F1291B38628A9312D2B743678ACE2FE25027D2968D9E616BA4524EC89F21FE33C9688C0ED0735E178C9B1AD5C83179F',1798909790165034,1798909797249456);
INSERT INTO "heads" VALUES('flu',4,1,4,2,8,4,X'79D483B3881F24E25FFDAB29900A856B28C2CAA2E24744010DEFFA347AB653FD',1798909790176384,1798909797429506);
INSERT INTO "heads" VALUES('market',4,1,4,3,12,4,X'7377ED3D02ECC5D7005FCEF33A68BA84E8F055D56B2501E2D16F4E218F96B07C',1798909790188001,1798909797475217);
CREATE TABLE keys (
	id TEXT NOT NULL, 
	digest BLOB NOT NULL, 
	role TEXT NOT NULL, 
	study TEXT, 
	models TEXT, 
	label TEXT, 
	created_at BIGINT NOT NULL, 
	revoked_at BIGINT, 
	CONSTRAINT keys_pk PRIMARY KEY (id), 
	CONSTRAINT keys_digest_unique UNIQUE (digest), 
	CONSTRAINT keys_role CHECK (role IN ('admin', 'organiser', 'model', 'resolver', 'analyst'))
);
INSERT INTO "keys" VALUES('a30ffd4adda2e88b',X'F2707AB0396E7DB788DFD9FCDF5356A57415A13614821F7CAFBA743AAFF36145','admin',NULL,NULL,'set up at start',1798909789549759,NULL);
CREATE TABLE ledger_schema_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT ledger_schema_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "ledger_schema_version" VALUES('0001');
CREATE TABLE plans (
	study TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	locked_at BIGINT NOT NULL, 
	document TEXT NOT NULL, 
	CONSTRAINT plans_pk PRIMARY KEY (study, number), 
	CONSTRAINT plans_entries_fk FOREIGN KEY(study, position) REFERENCES entries (study, position)
)
 WITHOUT ROWID

;
INSERT INTO "plans" VALUES('flu',0,0,1798909790167993,'{"alpha":0.05,"anytime":"range_adaptive","benchmark":{"kind":"uniform"},"bins":10,"brier_scale":"sum","clip":null,"combinations":[],"corrections":"latest","covariates":[],"decision_rules":[],"lead_times":["PT0S"],"log_base":"e","margin_removal":"proportional","matching":"intersection","min_coverage":0.8,"period":"P1D","primary_score":"rps","seed":0,"set_alpha":0.1,"settlement":"P30D","tightest_at":250}');
INSERT INTO "plans" VALUES('league',0,0,1798909790150792,'{"alpha":0.05,"anytime":"asymptotic","benchmark":{"kind":"model","model":"book"},"bins":10,"brier_scale":"sum","clip":null,"combinations":[],"corrections":"latest","covariates":[],"decision_rules":[],"lead_times":["PT0S"],"log_base":"e","margin_removal":"shin","matching":"intersection","min_coverage":0.8,"period":"P1D","primary_score":"brier","seed":0,"set_alpha":0.1,"settlement":"P30D","tightest_at":250}');
INSERT INTO "plans" VALUES('market',0,0,1798909790179014,'{"alpha":0.05,"anytime":"range_adaptive","benchmark":{"kind":"uniform"},"bins":10,"brier_scale":"half","clip":null,"combinations":[],"corrections":"latest","covariates":[],"decision_rules":[{"cost":0.02,"delay":"PT0S","id":"value","margin":0.05,"market":"market","model":"a","sides":"both","stake":1}],"lead_times":["PT0S"],"log_base":"e","margin_removal":"proportional","matching":"intersection","min_coverage":0.8,"period":"P1D","primary_score":"brier","seed":0,"set_alpha":0.1,"settlement":"P30D","tightest_at":250}');
INSERT INTO "plans" VALUES('rain',0,0,1798909790094751,'{"alpha":0.05,"anytime":"range_adaptive","benchmark":{"kind":"uniform"},"bins":10,"brier_scale":"half","clip":null,"combinations":[],"corrections":"latest","covariates":[],"decision_rules":[],"lead_times":["PT0S"],"log_base":"e","margin_removal":"proportional","matching":"intersection","min_coverage":0.5,"period":"P1D","primary_score":"brier","seed":0,"set_alpha":0.1,"settlement":"P30D","tightest_at":250}');
INSERT INTO "plans" VALUES('rain',1,1,1798909790107188,'{"alpha":0.05,"anytime":"asymptotic","benchmark":{"kind":"base_rate"},"bins":10,"brier_scale":"half","clip":0.000001,"combinations":[{"clip":0.000001,"id":"pool","kind":"linear","members":["emos","naive"]}],"corrections":"latest","covariates":[],"decision_rules":[],"lead_times":["PT0S"],"log_base":"e","margin_removal":"proportional","matching":"intersection","min_coverage":0.5,"period":"P1D","primary_score":"log","seed":0,"set_alpha":0.1,"settlement":"P30D","tightest_at":250}');
CREATE TABLE replies (
	study TEXT NOT NULL, 
	request BLOB NOT NULL, 
	body BLOB NOT NULL, 
	receipt TEXT NOT NULL, 
	CONSTRAINT replies_pk PRIMARY KEY (study, request)
)
 WITHOUT ROWID

;
INSERT INTO "replies" VALUES('rain',X'E26821FC2217C2EFA016F712924A5DCD9C4A10309A24ABF95B07B60E20F9394A',X'8CD66FC0D5A10804E071853995653A3420369A2E230E6BAC2068E5C9CAEE7805','{"study":"rain","count":14,"skipped":0,"dry_run":false,"position":3,"recorded_at":"2027-01-02T17:09:50.116218Z","seed":"e92fccc3bb919b6820d34f99d5a8d12e56e5782a1655ecc7fa64e46b996a2377"}');
CREATE TABLE resolutions (
	study TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	event INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	outcome INTEGER, 
	source TEXT, 
	data_version TEXT, 
	reason TEXT, 
	known_at BIGINT, 
	correction BOOLEAN NOT NULL, 
	fingerprint BIGINT NOT NULL, 
	CONSTRAINT resolutions_pk PRIMARY KEY (study, number), 
	CONSTRAINT resolutions_entries_fk FOREIGN KEY(study, position) REFERENCES entries (study, position), 
	CONSTRAINT resolutions_events_fk FOREIGN KEY(study, event) REFERENCES events (study, number), 
	CONSTRAINT resolutions_status CHECK (status IN ('resolved', 'void', 'disputed')), 
	CONSTRAINT resolutions_outcome CHECK ((status = 'resolved') = (outcome IS NOT NULL))
)
 WITHOUT ROWID

;
INSERT INTO "resolutions" VALUES('flu',0,3,0,'resolved',0,'Airport gauge',NULL,NULL,NULL,0,-6734259900968199680);
INSERT INTO "resolutions" VALUES('flu',1,3,1,'resolved',2,'Airport gauge',NULL,NULL,NULL,0,-2190961153786656791);
INSERT INTO "resolutions" VALUES('flu',2,3,2,'resolved',1,'Airport gauge',NULL,NULL,NULL,0,4312814681298090332);
INSERT INTO "resolutions" VALUES('flu',3,3,3,'resolved',2,'Airport gauge',NULL,NULL,NULL,0,-7293812153212517173);
INSERT INTO "resolutions" VALUES('league',0,3,0,'resolved',0,'Airport gauge',NULL,NULL,NULL,0,-4512621581020656078);
INSERT INTO "resolutions" VALUES('league',1,3,1,'resolved',1,'Airport gauge',NULL,NULL,NULL,0,-6421248089110159890);
INSERT INTO "resolutions" VALUES('league',2,3,2,'resolved',2,'Airport gauge',NULL,NULL,1578013200000000,0,3946720401288470726);
INSERT INTO "resolutions" VALUES('league',3,3,3,'disputed',NULL,NULL,NULL,'Two gauges disagree',NULL,0,6471354747425464962);
INSERT INTO "resolutions" VALUES('league',4,3,4,'resolved',1,'Airport gauge',NULL,NULL,NULL,0,-5390032267447106770);
INSERT INTO "resolutions" VALUES('league',5,4,1,'resolved',2,'Airport gauge',NULL,'The first reading was wrong',1577930400000000,1,-7545758766035793772);
INSERT INTO "resolutions" VALUES('market',0,3,0,'resolved',1,'Airport gauge',NULL,NULL,NULL,0,-8817541401159001209);
INSERT INTO "resolutions" VALUES('market',1,3,1,'resolved',0,'Airport gauge',NULL,NULL,NULL,0,-5956609512706753969);
INSERT INTO "resolutions" VALUES('market',2,3,2,'resolved',1,'Airport gauge',NULL,NULL,NULL,0,4420973362792650238);
INSERT INTO "resolutions" VALUES('market',3,3,3,'resolved',0,'Airport gauge',NULL,NULL,NULL,0,1827155897728584801);
INSERT INTO "resolutions" VALUES('rain',0,5,0,'resolved',1,'Airport gauge','first print',NULL,NULL,0,-5438591373298269947);
INSERT INTO "resolutions" VALUES('rain',1,5,1,'resolved',1,'Airport gauge','first print',NULL,NULL,0,1418982462330785145);
INSERT INTO "resolutions" VALUES('rain',2,5,2,'resolved',1,'Airport gauge','first print',NULL,NULL,0,1642411216228193297);
INSERT INTO "resolutions" VALUES('rain',3,5,3,'resolved',0,'Airport gauge','first print',NULL,NULL,0,-5413185567633590087);
INSERT INTO "resolutions" VALUES('rain',4,5,4,'resolved',1,'Airport gauge','first print',NULL,NULL,0,-7633445955589497565);
INSERT INTO "resolutions" VALUES('rain',5,5,5,'void',NULL,NULL,NULL,'The gauge broke',NULL,0,-1682835160100913255);
INSERT INTO "resolutions" VALUES('rain',6,6,1,'resolved',0,'Airport gauge',NULL,'The first reading was wrong',1798909795109959,1,6237019777790487003);
CREATE TABLE restarts (
	study TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	origin TEXT NOT NULL, 
	abandoned TEXT NOT NULL, 
	restarted_at BIGINT NOT NULL, 
	CONSTRAINT restarts_pk PRIMARY KEY (study, number)
)
 WITHOUT ROWID

;
CREATE TABLE signers (
	number INTEGER NOT NULL, 
	public_key BLOB NOT NULL, 
	adopted_at BIGINT NOT NULL, 
	CONSTRAINT signers_pk PRIMARY KEY (number)
);
INSERT INTO "signers" VALUES(0,X'C89B7CDEAD295EA7F2095158D97C75F6E50BE33ED82C473AA13C5533718B8551',1798909789552924);
CREATE TABLE studies (
	id TEXT NOT NULL, 
	title TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	mode TEXT NOT NULL, 
	visibility TEXT NOT NULL, 
	description TEXT, 
	outcomes TEXT, 
	resolution_rule TEXT, 
	weights_meaning TEXT, 
	out_of_sample BOOLEAN, 
	CONSTRAINT studies_pk PRIMARY KEY (id), 
	CONSTRAINT studies_kind CHECK (kind IN ('binary', 'categorical', 'ordinal')), 
	CONSTRAINT studies_mode CHECK (mode IN ('live', 'retrospective')), 
	CONSTRAINT studies_visibility CHECK (visibility IN ('private', 'public'))
);
INSERT INTO "studies" VALUES('rain','Rain – live','binary','live','public',NULL,NULL,'{"source":"Airport gauge","criteria":"Over 0.2 mm in the day"}',NULL,NULL);
INSERT INTO "studies" VALUES('league','A test','categorical','retrospective','private',NULL,'["home","draw","away"]','{"source":"Airport gauge","criteria":"Over 0.2 mm in the day"}',NULL,1);
INSERT INTO "studies" VALUES('flu','A test','ordinal','retrospective','private',NULL,'["low","medium","high"]','{"source":"Airport gauge","criteria":"Over 0.2 mm in the day"}',NULL,NULL);
INSERT INTO "studies" VALUES('market','A test','binary','retrospective','private',NULL,NULL,'{"source":"Airport gauge","criteria":"Over 0.2 mm in the day"}',NULL,NULL);
CREATE TABLE subtrees (
	study TEXT NOT NULL, 
	level INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	hash BLOB NOT NULL, 
	CONSTRAINT subtrees_pk PRIMARY KEY (study, level, number)
)
 WITHOUT ROWID

;
CREATE TABLE timestamps (
	study TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	checkpoint TEXT NOT NULL, 
	reply BLOB NOT NULL, 
	stamped_at BIGINT NOT NULL, 
	CONSTRAINT timestamps_pk PRIMARY KEY (study, size)
)
 WITHOUT ROWID

;
CREATE TABLE versions (
	study TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	model TEXT NOT NULL, 
	model_version TEXT NOT NULL, 
	data_version TEXT NOT NULL, 
	CONSTRAINT versions_pk PRIMARY KEY (study, number), 
	CONSTRAINT versions_entries_fk FOREIGN KEY(study, position) REFERENCES entries (study, position)
)
 WITHOUT ROWID

;
INSERT INTO "versions" VALUES('flu',0,2,'sir','1','1');
INSERT INTO "versions" VALUES('flu',1,2,'flat','1','1');
INSERT INTO "versions" VALUES('league',0,2,'elo','1','1');
INSERT INTO "versions" VALUES('league',1,2,'book','1','1');
INSERT INTO "versions" VALUES('market',0,2,'a','1','1');
INSERT INTO "versions" VALUES('market',1,2,'market','1','1');
INSERT INTO "versions" VALUES('market',2,2,'book','1','1');
INSERT INTO "versions" VALUES('rain',0,3,'emos','1','1');
INSERT INTO "versions" VALUES('rain',1,3,'naive','1','1');
INSERT INTO "versions" VALUES('rain',2,4,'emos','2','1');
INSERT INTO "versions" VALUES('rain',3,4,'newcomer','1','1');
CREATE TRIGGER studies_no_update BEFORE UPDATE ON studies WHEN 1 BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: studies'); END;
CREATE TRIGGER studies_no_delete BEFORE DELETE ON studies BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: studies'); END;
CREATE TRIGGER studies_no_replace BEFORE INSERT ON studies WHEN EXISTS (SELECT 1 FROM studies WHERE id = NEW.id) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: studies'); END;
CREATE TRIGGER entries_no_update BEFORE UPDATE ON entries WHEN 1 BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: entries'); END;
CREATE TRIGGER entries_no_delete BEFORE DELETE ON entries BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: entries'); END;
CREATE TRIGGER entries_no_replace BEFORE INSERT ON entries WHEN EXISTS (SELECT 1 FROM entries WHERE study = NEW.study AND position = NEW.position) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: entries'); END;
CREATE TRIGGER subtrees_no_update BEFORE UPDATE ON subtrees WHEN 1 BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: subtrees'); END;
CREATE TRIGGER subtrees_no_delete BEFORE DELETE ON subtrees BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: subtrees'); END;
CREATE TRIGGER subtrees_no_replace BEFORE INSERT ON subtrees WHEN EXISTS (SELECT 1 FROM subtrees WHERE study = NEW.study AND level = NEW.level AND number = NEW.number) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: subtrees'); END;
CREATE TRIGGER signers_no_update BEFORE UPDATE ON signers WHEN 1 BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: signers'); END;
CREATE TRIGGER signers_no_delete BEFORE DELETE ON signers BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: signers'); END;
CREATE TRIGGER signers_no_replace BEFORE INSERT ON signers WHEN EXISTS (SELECT 1 FROM signers WHERE number = NEW.number) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: signers'); END;
CREATE TRIGGER timestamps_no_update BEFORE UPDATE ON timestamps WHEN 1 BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: timestamps'); END;
CREATE TRIGGER timestamps_no_delete BEFORE DELETE ON timestamps BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: timestamps'); END;
CREATE TRIGGER timestamps_no_replace BEFORE INSERT ON timestamps WHEN EXISTS (SELECT 1 FROM timestamps WHERE study = NEW.study AND size = NEW.size) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: timestamps'); END;
CREATE TRIGGER restarts_no_update BEFORE UPDATE ON restarts WHEN 1 BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: restarts'); END;
CREATE TRIGGER restarts_no_delete BEFORE DELETE ON restarts BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: restarts'); END;
CREATE TRIGGER restarts_no_replace BEFORE INSERT ON restarts WHEN EXISTS (SELECT 1 FROM restarts WHERE study = NEW.study AND number = NEW.number) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: restarts'); END;
CREATE TRIGGER plans_no_update BEFORE UPDATE ON plans WHEN 1 BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: plans'); END;
CREATE TRIGGER plans_no_delete BEFORE DELETE ON plans BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: plans'); END;
CREATE TRIGGER plans_no_replace BEFORE INSERT ON plans WHEN EXISTS (SELECT 1 FROM plans WHERE study = NEW.study AND number = NEW.number) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: plans'); END;
CREATE TRIGGER events_no_update BEFORE UPDATE ON events WHEN 1 BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: events'); END;
CREATE TRIGGER events_no_delete BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: events'); END;
CREATE TRIGGER events_no_replace BEFORE INSERT ON events WHEN EXISTS (SELECT 1 FROM events WHERE study = NEW.study AND number = NEW.number) OR EXISTS (SELECT 1 FROM events WHERE study = NEW.study AND id = NEW.id) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: events'); END;
CREATE TRIGGER versions_no_update BEFORE UPDATE ON versions WHEN 1 BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: versions'); END;
CREATE TRIGGER versions_no_delete BEFORE DELETE ON versions BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: versions'); END;
CREATE TRIGGER versions_no_replace BEFORE INSERT ON versions WHEN EXISTS (SELECT 1 FROM versions WHERE study = NEW.study AND number = NEW.number) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: versions'); END;
CREATE TRIGGER forecasts_no_update BEFORE UPDATE ON forecasts WHEN 1 BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: forecasts'); END;
CREATE TRIGGER forecasts_no_delete BEFORE DELETE ON forecasts BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: forecasts'); END;
CREATE TRIGGER forecasts_no_replace BEFORE INSERT ON forecasts WHEN EXISTS (SELECT 1 FROM forecasts WHERE study = NEW.study AND number = NEW.number) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: forecasts'); END;
CREATE TRIGGER resolutions_no_update BEFORE UPDATE ON resolutions WHEN 1 BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: resolutions'); END;
CREATE TRIGGER resolutions_no_delete BEFORE DELETE ON resolutions BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: resolutions'); END;
CREATE TRIGGER resolutions_no_replace BEFORE INSERT ON resolutions WHEN EXISTS (SELECT 1 FROM resolutions WHERE study = NEW.study AND number = NEW.number) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: resolutions'); END;
CREATE TRIGGER replies_no_update BEFORE UPDATE ON replies WHEN 1 BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: replies'); END;
CREATE TRIGGER replies_no_delete BEFORE DELETE ON replies BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: replies'); END;
CREATE TRIGGER replies_no_replace BEFORE INSERT ON replies WHEN EXISTS (SELECT 1 FROM replies WHERE study = NEW.study AND request = NEW.request) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: replies'); END;
CREATE TRIGGER heads_no_update BEFORE UPDATE ON heads WHEN NEW.study <> OLD.study OR NEW.entries < OLD.entries OR NEW.plans < OLD.plans OR NEW.events < OLD.events OR NEW.versions < OLD.versions OR NEW.forecasts < OLD.forecasts OR NEW.resolutions < OLD.resolutions OR NEW.recorded_at < OLD.recorded_at OR NEW.clock < OLD.clock OR (NEW.entries = OLD.entries AND NEW.frontier <> OLD.frontier) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: heads'); END;
CREATE TRIGGER heads_no_delete BEFORE DELETE ON heads BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: heads'); END;
CREATE TRIGGER heads_no_replace BEFORE INSERT ON heads WHEN EXISTS (SELECT 1 FROM heads WHERE study = NEW.study) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: heads'); END;
CREATE TRIGGER keys_no_update BEFORE UPDATE ON keys WHEN OLD.revoked_at IS NOT NULL OR NEW.id IS NOT OLD.id OR NEW.digest IS NOT OLD.digest OR NEW.role IS NOT OLD.role OR NEW.study IS NOT OLD.study OR NEW.models IS NOT OLD.models OR NEW.label IS NOT OLD.label OR NEW.created_at IS NOT OLD.created_at BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: keys'); END;
CREATE TRIGGER keys_no_delete BEFORE DELETE ON keys BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: keys'); END;
CREATE TRIGGER keys_no_replace BEFORE INSERT ON keys WHEN EXISTS (SELECT 1 FROM keys WHERE id = NEW.id) OR EXISTS (SELECT 1 FROM keys WHERE digest = NEW.digest) BEGIN SELECT RAISE(ABORT, 'The ledger is append-only: keys'); END;
COMMIT;
