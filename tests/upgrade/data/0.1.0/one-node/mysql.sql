SET foreign_key_checks = 0;
CREATE TABLE `auth_group` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `name` varchar(150) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB;
CREATE TABLE `auth_group_permissions` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `group_id` int(11) NOT NULL,
  `permission_id` int(11) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `auth_group_permissions_group_id_permission_id_0cd325b0_uniq` (`group_id`,`permission_id`),
  KEY `auth_group_permissio_permission_id_84c5c92e_fk_auth_perm` (`permission_id`),
  CONSTRAINT `auth_group_permissio_permission_id_84c5c92e_fk_auth_perm` FOREIGN KEY (`permission_id`) REFERENCES `auth_permission` (`id`),
  CONSTRAINT `auth_group_permissions_group_id_b120cbf9_fk_auth_group_id` FOREIGN KEY (`group_id`) REFERENCES `auth_group` (`id`)
) ENGINE=InnoDB;
CREATE TABLE `auth_permission` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `name` varchar(255) NOT NULL,
  `content_type_id` int(11) NOT NULL,
  `codename` varchar(100) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `auth_permission_content_type_id_codename_01ab375a_uniq` (`content_type_id`,`codename`),
  CONSTRAINT `auth_permission_content_type_id_2f476e4b_fk_django_co` FOREIGN KEY (`content_type_id`) REFERENCES `django_content_type` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=85;
INSERT INTO `auth_permission` VALUES
  (1,'Can add blog',1,'add_blog'),
  (2,'Can change blog',1,'change_blog'),
  (3,'Can delete blog',1,'delete_blog'),
  (4,'Can view blog',1,'view_blog'),
  (5,'Can add comment',2,'add_comment'),
  (6,'Can change comment',2,'change_comment'),
  (7,'Can delete comment',2,'delete_comment'),
  (8,'Can view comment',2,'view_comment'),
  (9,'Can add service key',3,'add_servicekey'),
  (10,'Can change service key',3,'change_servicekey'),
  (11,'Can delete service key',3,'delete_servicekey'),
  (12,'Can view service key',3,'view_servicekey'),
  (13,'Can add user',4,'add_user'),
  (14,'Can change user',4,'change_user'),
  (15,'Can delete user',4,'delete_user'),
  (16,'Can view user',4,'view_user'),
  (17,'Can add token',5,'add_token'),
  (18,'Can change token',5,'change_token'),
  (19,'Can delete token',5,'delete_token'),
  (20,'Can view token',5,'view_token'),
  (21,'Can add compensation',7,'add_compensation'),
  (22,'Can change compensation',7,'change_compensation'),
  (23,'Can delete compensation',7,'delete_compensation'),
  (24,'Can view compensation',7,'view_compensation'),
  (25,'Can add dead letter',8,'add_deadletter'),
  (26,'Can change dead letter',8,'change_deadletter'),
  (27,'Can delete dead letter',8,'delete_deadletter'),
  (28,'Can view dead letter',8,'view_deadletter'),
  (29,'Can add rebuild',9,'add_rebuild'),
  (30,'Can change rebuild',9,'change_rebuild'),
  (31,'Can delete rebuild',9,'delete_rebuild'),
  (32,'Can view rebuild',9,'view_rebuild'),
  (33,'Can add slice',10,'add_slicelog'),
  (34,'Can change slice',10,'change_slicelog'),
  (35,'Can delete slice',10,'delete_slicelog'),
  (36,'Can view slice',10,'view_slicelog'),
  (37,'Can add thumb',16,'add_thumb'),
  (38,'Can change thumb',16,'change_thumb'),
  (39,'Can delete thumb',16,'delete_thumb'),
  (40,'Can view thumb',16,'view_thumb'),
  (41,'Can add log entry',17,'add_logentry'),
  (42,'Can change log entry',17,'change_logentry'),
  (43,'Can delete log entry',17,'delete_logentry'),
  (44,'Can view log entry',17,'view_logentry'),
  (45,'Can add permission',18,'add_permission'),
  (46,'Can change permission',18,'change_permission'),
  (47,'Can delete permission',18,'delete_permission'),
  (48,'Can view permission',18,'view_permission'),
  (49,'Can add group',19,'add_group'),
  (50,'Can change group',19,'change_group'),
  (51,'Can delete group',19,'delete_group'),
  (52,'Can view group',19,'view_group'),
  (53,'Can add content type',20,'add_contenttype'),
  (54,'Can change content type',20,'change_contenttype'),
  (55,'Can delete content type',20,'delete_contenttype'),
  (56,'Can view content type',20,'view_contenttype'),
  (57,'Can add session',21,'add_session'),
  (58,'Can change session',21,'change_session'),
  (59,'Can delete session',21,'delete_session'),
  (60,'Can view session',21,'view_session'),
  (61,'Can add crontab',22,'add_crontabschedule'),
  (62,'Can change crontab',22,'change_crontabschedule'),
  (63,'Can delete crontab',22,'delete_crontabschedule'),
  (64,'Can view crontab',22,'view_crontabschedule'),
  (65,'Can add interval',23,'add_intervalschedule'),
  (66,'Can change interval',23,'change_intervalschedule'),
  (67,'Can delete interval',23,'delete_intervalschedule'),
  (68,'Can view interval',23,'view_intervalschedule'),
  (69,'Can add periodic task',24,'add_periodictask'),
  (70,'Can change periodic task',24,'change_periodictask'),
  (71,'Can delete periodic task',24,'delete_periodictask'),
  (72,'Can view periodic task',24,'view_periodictask'),
  (73,'Can add periodic task track',25,'add_periodictasks'),
  (74,'Can change periodic task track',25,'change_periodictasks'),
  (75,'Can delete periodic task track',25,'delete_periodictasks'),
  (76,'Can view periodic task track',25,'view_periodictasks'),
  (77,'Can add solar event',26,'add_solarschedule'),
  (78,'Can change solar event',26,'change_solarschedule'),
  (79,'Can delete solar event',26,'delete_solarschedule'),
  (80,'Can view solar event',26,'view_solarschedule'),
  (81,'Can add clocked',27,'add_clockedschedule'),
  (82,'Can change clocked',27,'change_clockedschedule'),
  (83,'Can delete clocked',27,'delete_clockedschedule'),
  (84,'Can view clocked',27,'view_clockedschedule');
CREATE TABLE `blogs_blog` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `thumb_count` int(10) unsigned NOT NULL CHECK (`thumb_count` >= 0),
  `created_at` datetime(6) NOT NULL,
  `updated_at` datetime(6) NOT NULL,
  `title` varchar(200) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_520_ci NOT NULL,
  `content` longtext NOT NULL,
  `author_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `blog_most_liked` (`thumb_count`,`id`),
  KEY `blogs_blog_author_id_fb67c004_fk_users_user_id` (`author_id`),
  CONSTRAINT `blogs_blog_author_id_fb67c004_fk_users_user_id` FOREIGN KEY (`author_id`) REFERENCES `users_user` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=5;
INSERT INTO `blogs_blog` VALUES
  (1,1,'2027-01-02 09:04:34.119957','2027-01-02 09:04:34.120237','One','Some text',1),
  (2,1,'2027-01-02 09:04:34.149580','2027-01-02 09:04:34.149780','绿茶','Some text',1),
  (3,1,'2027-01-02 09:04:34.168589','2027-01-02 09:04:34.168780','Three','Some text',1);
CREATE TABLE `blogs_comment` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `thumb_count` int(10) unsigned NOT NULL CHECK (`thumb_count` >= 0),
  `created_at` datetime(6) NOT NULL,
  `updated_at` datetime(6) NOT NULL,
  `content` longtext NOT NULL,
  `author_id` bigint(20) NOT NULL,
  `blog_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `blogs_comment_author_id_cf100e65_fk_users_user_id` (`author_id`),
  KEY `blogs_comment_blog_id_029e72ef_fk_blogs_blog_id` (`blog_id`),
  CONSTRAINT `blogs_comment_author_id_cf100e65_fk_users_user_id` FOREIGN KEY (`author_id`) REFERENCES `users_user` (`id`),
  CONSTRAINT `blogs_comment_blog_id_029e72ef_fk_blogs_blog_id` FOREIGN KEY (`blog_id`) REFERENCES `blogs_blog` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=2;
INSERT INTO `blogs_comment` VALUES
  (1,1,'2027-01-02 09:04:34.208167','2027-01-02 09:04:34.208398','A comment',2,1);
CREATE TABLE `django_admin_log` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `action_time` datetime(6) NOT NULL,
  `object_id` longtext DEFAULT NULL,
  `object_repr` varchar(200) NOT NULL,
  `action_flag` smallint(5) unsigned NOT NULL CHECK (`action_flag` >= 0),
  `change_message` longtext NOT NULL,
  `content_type_id` int(11) DEFAULT NULL,
  `user_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `django_admin_log_content_type_id_c4bce8eb_fk_django_co` (`content_type_id`),
  KEY `django_admin_log_user_id_c564eba6_fk_users_user_id` (`user_id`),
  CONSTRAINT `django_admin_log_content_type_id_c4bce8eb_fk_django_co` FOREIGN KEY (`content_type_id`) REFERENCES `django_content_type` (`id`),
  CONSTRAINT `django_admin_log_user_id_c564eba6_fk_users_user_id` FOREIGN KEY (`user_id`) REFERENCES `users_user` (`id`)
) ENGINE=InnoDB;
CREATE TABLE `django_celery_beat_clockedschedule` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `clocked_time` datetime(6) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB;
CREATE TABLE `django_celery_beat_crontabschedule` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `minute` varchar(240) NOT NULL,
  `hour` varchar(96) NOT NULL,
  `day_of_week` varchar(64) NOT NULL,
  `day_of_month` varchar(124) NOT NULL,
  `month_of_year` varchar(64) NOT NULL,
  `timezone` varchar(63) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=2;
INSERT INTO `django_celery_beat_crontabschedule` VALUES
  (1,'0','2','*','*','*','UTC');
CREATE TABLE `django_celery_beat_intervalschedule` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `every` int(11) NOT NULL,
  `period` varchar(24) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3;
INSERT INTO `django_celery_beat_intervalschedule` VALUES
  (1,10,'seconds'),
  (2,300,'seconds');
CREATE TABLE `django_celery_beat_periodictask` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `name` varchar(200) NOT NULL,
  `task` varchar(200) NOT NULL,
  `args` longtext NOT NULL,
  `kwargs` longtext NOT NULL,
  `queue` varchar(200) DEFAULT NULL,
  `exchange` varchar(200) DEFAULT NULL,
  `routing_key` varchar(200) DEFAULT NULL,
  `expires` datetime(6) DEFAULT NULL,
  `enabled` tinyint(1) NOT NULL,
  `last_run_at` datetime(6) DEFAULT NULL,
  `total_run_count` int(10) unsigned NOT NULL CHECK (`total_run_count` >= 0),
  `date_changed` datetime(6) NOT NULL,
  `description` longtext NOT NULL,
  `crontab_id` int(11) DEFAULT NULL,
  `interval_id` int(11) DEFAULT NULL,
  `solar_id` int(11) DEFAULT NULL,
  `one_off` tinyint(1) NOT NULL,
  `start_time` datetime(6) DEFAULT NULL,
  `priority` int(10) unsigned DEFAULT NULL CHECK (`priority` >= 0),
  `headers` longtext NOT NULL,
  `clocked_id` int(11) DEFAULT NULL,
  `expire_seconds` int(10) unsigned DEFAULT NULL CHECK (`expire_seconds` >= 0),
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`),
  KEY `django_celery_beat_p_crontab_id_d3cba168_fk_django_ce` (`crontab_id`),
  KEY `django_celery_beat_p_interval_id_a8ca27da_fk_django_ce` (`interval_id`),
  KEY `django_celery_beat_p_solar_id_a87ce72c_fk_django_ce` (`solar_id`),
  KEY `django_celery_beat_p_clocked_id_47a69f82_fk_django_ce` (`clocked_id`),
  CONSTRAINT `django_celery_beat_p_clocked_id_47a69f82_fk_django_ce` FOREIGN KEY (`clocked_id`) REFERENCES `django_celery_beat_clockedschedule` (`id`),
  CONSTRAINT `django_celery_beat_p_crontab_id_d3cba168_fk_django_ce` FOREIGN KEY (`crontab_id`) REFERENCES `django_celery_beat_crontabschedule` (`id`),
  CONSTRAINT `django_celery_beat_p_interval_id_a8ca27da_fk_django_ce` FOREIGN KEY (`interval_id`) REFERENCES `django_celery_beat_intervalschedule` (`id`),
  CONSTRAINT `django_celery_beat_p_solar_id_a87ce72c_fk_django_ce` FOREIGN KEY (`solar_id`) REFERENCES `django_celery_beat_solarschedule` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4;
INSERT INTO `django_celery_beat_periodictask` VALUES
  (1,'thumbs: sync','thumbs.tasks.sync','[]','{}',NULL,NULL,NULL,NULL,1,NULL,0,'2027-01-02 09:04:30.305086','',NULL,1,NULL,0,NULL,NULL,'{}',NULL,30),
  (2,'thumbs: nightly compensation','thumbs.tasks.compensate','[]','{}',NULL,NULL,NULL,NULL,1,NULL,0,'2027-01-02 09:04:30.309385','',1,NULL,NULL,0,NULL,NULL,'{}',NULL,300),
  (3,'thumbs: missed compensation','thumbs.tasks.compensate','[]','{}',NULL,NULL,NULL,NULL,1,NULL,0,'2027-01-02 09:04:30.313440','',NULL,2,NULL,0,NULL,NULL,'{}',NULL,300);
CREATE TABLE `django_celery_beat_periodictasks` (
  `ident` smallint(6) NOT NULL,
  `last_update` datetime(6) NOT NULL,
  PRIMARY KEY (`ident`)
) ENGINE=InnoDB;
INSERT INTO `django_celery_beat_periodictasks` VALUES
  (1,'2027-01-02 09:04:30.313685');
CREATE TABLE `django_celery_beat_solarschedule` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `event` varchar(24) NOT NULL,
  `latitude` decimal(9,6) NOT NULL,
  `longitude` decimal(9,6) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `django_celery_beat_solar_event_latitude_longitude_ba64999a_uniq` (`event`,`latitude`,`longitude`)
) ENGINE=InnoDB;
CREATE TABLE `django_content_type` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `app_label` varchar(100) NOT NULL,
  `model` varchar(100) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `django_content_type_app_label_model_76bd3d3b_uniq` (`app_label`,`model`)
) ENGINE=InnoDB AUTO_INCREMENT=28;
INSERT INTO `django_content_type` VALUES
  (17,'admin','logentry'),
  (19,'auth','group'),
  (18,'auth','permission'),
  (1,'blogs','blog'),
  (2,'blogs','comment'),
  (20,'contenttypes','contenttype'),
  (27,'django_celery_beat','clockedschedule'),
  (22,'django_celery_beat','crontabschedule'),
  (23,'django_celery_beat','intervalschedule'),
  (24,'django_celery_beat','periodictask'),
  (25,'django_celery_beat','periodictasks'),
  (26,'django_celery_beat','solarschedule'),
  (21,'sessions','session'),
  (6,'thumbs','alert'),
  (7,'thumbs','compensation'),
  (12,'thumbs','dailycount'),
  (8,'thumbs','deadletter'),
  (13,'thumbs','deletion'),
  (14,'thumbs','eventbatch'),
  (9,'thumbs','rebuild'),
  (10,'thumbs','slicelog'),
  (11,'thumbs','synccursor'),
  (16,'thumbs','thumb'),
  (15,'thumbs','thumbcount'),
  (3,'users','servicekey'),
  (5,'users','token'),
  (4,'users','user');
CREATE TABLE `django_migrations` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `app` varchar(255) NOT NULL,
  `name` varchar(255) NOT NULL,
  `applied` datetime(6) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=43;
INSERT INTO `django_migrations` VALUES
  (1,'contenttypes','0001_initial','2027-01-02 09:04:29.449371'),
  (2,'contenttypes','0002_remove_content_type_name','2027-01-02 09:04:29.460793'),
  (3,'auth','0001_initial','2027-01-02 09:04:29.495845'),
  (4,'auth','0002_alter_permission_name_max_length','2027-01-02 09:04:29.504523'),
  (5,'auth','0003_alter_user_email_max_length','2027-01-02 09:04:29.508417'),
  (6,'auth','0004_alter_user_username_opts','2027-01-02 09:04:29.512323'),
  (7,'auth','0005_alter_user_last_login_null','2027-01-02 09:04:29.516195'),
  (8,'auth','0006_require_contenttypes_0002','2027-01-02 09:04:29.516959'),
  (9,'auth','0007_alter_validators_add_error_messages','2027-01-02 09:04:29.523944'),
  (10,'auth','0008_alter_user_username_max_length','2027-01-02 09:04:29.527303'),
  (11,'auth','0009_alter_user_last_name_max_length','2027-01-02 09:04:29.530804'),
  (12,'auth','0010_alter_group_name_max_length','2027-01-02 09:04:29.536555'),
  (13,'auth','0011_update_proxy_permissions','2027-01-02 09:04:29.539808'),
  (14,'auth','0012_alter_user_first_name_max_length','2027-01-02 09:04:29.542881'),
  (15,'users','0001_initial','2027-01-02 09:04:29.626033'),
  (16,'admin','0001_initial','2027-01-02 09:04:29.646463'),
  (17,'admin','0002_logentry_remove_auto_add','2027-01-02 09:04:29.653402'),
  (18,'admin','0003_logentry_add_action_flag_choices','2027-01-02 09:04:29.659794'),
  (19,'blogs','0001_initial','2027-01-02 09:04:29.704756'),
  (20,'django_celery_beat','0001_initial','2027-01-02 09:04:29.730130'),
  (21,'django_celery_beat','0002_auto_20161118_0346','2027-01-02 09:04:29.744940'),
  (22,'django_celery_beat','0003_auto_20161209_0049','2027-01-02 09:04:29.753522'),
  (23,'django_celery_beat','0004_auto_20170221_0000','2027-01-02 09:04:29.756324'),
  (24,'django_celery_beat','0005_add_solarschedule_events_choices','2027-01-02 09:04:29.759060'),
  (25,'django_celery_beat','0006_auto_20180322_0932','2027-01-02 09:04:29.800904'),
  (26,'django_celery_beat','0007_auto_20180521_0826','2027-01-02 09:04:29.822694'),
  (27,'django_celery_beat','0008_auto_20180914_1922','2027-01-02 09:04:29.851666'),
  (28,'django_celery_beat','0006_auto_20180210_1226','2027-01-02 09:04:29.869458'),
  (29,'django_celery_beat','0006_periodictask_priority','2027-01-02 09:04:29.880376'),
  (30,'django_celery_beat','0009_periodictask_headers','2027-01-02 09:04:29.893598'),
  (31,'django_celery_beat','0010_auto_20190429_0326','2027-01-02 09:04:30.101871'),
  (32,'django_celery_beat','0011_auto_20190508_0153','2027-01-02 09:04:30.119857'),
  (33,'django_celery_beat','0012_periodictask_expire_seconds','2027-01-02 09:04:30.130687'),
  (34,'django_celery_beat','0013_auto_20200609_0727','2027-01-02 09:04:30.138997'),
  (35,'django_celery_beat','0014_remove_clockedschedule_enabled','2027-01-02 09:04:30.144484'),
  (36,'django_celery_beat','0015_edit_solarschedule_events_choices','2027-01-02 09:04:30.147041'),
  (37,'django_celery_beat','0016_alter_crontabschedule_timezone','2027-01-02 09:04:30.156053'),
  (38,'django_celery_beat','0017_alter_crontabschedule_month_of_year','2027-01-02 09:04:30.162653'),
  (39,'django_celery_beat','0018_improve_crontab_helptext','2027-01-02 09:04:30.168977'),
  (40,'django_celery_beat','0019_alter_periodictasks_options','2027-01-02 09:04:30.170404'),
  (41,'sessions','0001_initial','2027-01-02 09:04:30.177205'),
  (42,'thumbs','0001_initial','2027-01-02 09:04:30.251626');
CREATE TABLE `django_session` (
  `session_key` varchar(40) NOT NULL,
  `session_data` longtext NOT NULL,
  `expire_date` datetime(6) NOT NULL,
  PRIMARY KEY (`session_key`),
  KEY `django_session_expire_date_a5c62663` (`expire_date`)
) ENGINE=InnoDB;
INSERT INTO `django_session` VALUES
  ('mekcpunxmtb5unb9j04dc72em4q8cdze','.eJxVjEEOwiAQRe_C2hCBKVCX7nsGMjCDVA0kpV0Z765NutDtf-_9lwi4rSVsnZcwk7gIJU6_W8T04LoDumO9NZlaXZc5yl2RB-1yasTP6-H-HRTs5VubwaCKSsc0aHLOWgsMI7hMNhNE7xI6jQSWRgtnIkrsjMoYMQN4z-L9AeFwOG4:1xjv2Q:_SJaugRKLeaJALP7ZZVejMdUqh3vXD7eWfPx3Obg0oA','2126-12-09 09:04:34.102667');
CREATE TABLE `thumbs_alert` (
  `problem` varchar(32) NOT NULL,
  `sent_at` datetime(6) NOT NULL,
  PRIMARY KEY (`problem`)
) ENGINE=InnoDB;
INSERT INTO `thumbs_alert` VALUES
  ('dead_letters','2027-01-02 09:04:34.431926'),
  ('drift','1970-01-01 00:00:00');
CREATE TABLE `thumbs_compensation` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `started_at` datetime(6) NOT NULL,
  `finished_at` datetime(6) DEFAULT NULL,
  `checked` bigint(20) unsigned NOT NULL CHECK (`checked` >= 0),
  `repaired` bigint(20) unsigned NOT NULL CHECK (`repaired` >= 0),
  `examples` json NOT NULL,
  PRIMARY KEY (`id`),
  KEY `thumbs_compensation_started_at_0c040990` (`started_at`)
) ENGINE=InnoDB AUTO_INCREMENT=2;
INSERT INTO `thumbs_compensation` VALUES
  (1,'2027-01-02 09:04:34.523866','2027-01-02 09:04:34.676046',7,0,'[]');
CREATE TABLE `thumbs_dailycount` (
  `item_type` varchar(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `item_id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `day` date NOT NULL,
  `count` bigint(20) NOT NULL,
  PRIMARY KEY (`item_type`,`item_id`,`day`),
  KEY `dailycount_top` (`item_type`,`day`,`count` DESC,`item_id`)
) ENGINE=InnoDB;
INSERT INTO `thumbs_dailycount` VALUES
  ('blog','4','2027-01-02',2),
  ('blog','1','2027-01-02',1),
  ('blog','2','2027-01-02',1),
  ('blog','3','2027-01-02',1),
  ('bookmark','1','2027-01-02',1),
  ('comment','1','2027-01-02',1),
  ('video','intro','2027-01-02',2),
  ('video','outro','2027-01-02',2),
  ('video','old','2027-01-02',1);
CREATE TABLE `thumbs_deadletter` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `kind` varchar(16) NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `record` longtext NOT NULL,
  `cause` longtext NOT NULL,
  PRIMARY KEY (`id`),
  KEY `thumbs_deadletter_created_at_d0967d52` (`created_at`)
) ENGINE=InnoDB AUTO_INCREMENT=3;
INSERT INTO `thumbs_deadletter` VALUES
  (1,'change','2027-01-02 09:04:34.421624','video:rejected:4 1798880674363073','OperationalError: (1644, \'Unhandled user-defined exception condition\')'),
  (2,'events','2027-01-02 09:04:34.497413','{\"events\":[{\"id\":\"411b25e8-0804-464a-b1f6-1ceb628d0b13\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"1\",\"user\":{\"id\":\"1\",\"username\":\"alice\"},\"time\":\"2027-01-02T09:04:34.232735Z\"},{\"id\":\"82c91af3-e2cc-41f7-b3a2-584762548013\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"1\",\"user\":{\"id\":\"2\",\"username\":\"bob\"},\"time\":\"2027-01-02T09:04:34.276475Z\"},{\"id\":\"d1ce97ee-8790-4b5f-97c5-cebec2ec21bd\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"2\",\"user\":{\"id\":\"1\",\"username\":\"alice\"},\"time\":\"2027-01-02T09:04:34.247526Z\"},{\"id\":\"568fc38a-1c6d-4d5c-a5c6-51a9c9d2758b\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"3\",\"user\":{\"id\":\"3\",\"username\":\"carol\"},\"time\":\"2027-01-02T09:04:34.309521Z\"},{\"id\":\"3057fe37-9d58-4901-8a70-21daf0e94153\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"4\",\"user\":{\"id\":\"1\",\"username\":\"alice\"},\"time\":\"2027-01-02T09:04:34.261972Z\"},{\"id\":\"7b4562e0-8b66-4563-8427-b89a0ca1c727\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"4\",\"user\":{\"id\":\"2\",\"username\":\"bob\"},\"time\":\"2027-01-02T09:04:34.290852Z\"},{\"id\":\"8e9e27e5-83d9-4ea9-b1be-c23d7cf14762\",\"type\":\"thumb.liked\",\"item_type\":\"video\",\"item_id\":\"intro\",\"user\":{\"id\":\"4\",\"username\":\"ext:u1\",\"external_id\":\"u1\"},\"time\":\"2027-01-02T09:04:34.329924Z\"},{\"id\":\"bc0e05c4-74f5-4703-bfbe-4892a77720de\",\"type\":\"thumb.liked\",\"item_type\":\"video\",\"item_id\":\"intro\",\"user\":{\"id\":\"5\",\"username\":\"ext:U1#1\",\"external_id\":\"U1\"},\"time\":\"2027-01-02T09:04:34.387490Z\"},{\"id\":\"47c595a3-e01c-4de7-85df-4be279195cdf\",\"type\":\"thumb.liked\",\"item_type\":\"video\",\"item_id\":\"old\",\"user\":{\"id\":\"4\",\"username\":\"ext:u1\",\"external_id\":\"u1\"},\"time\":\"2027-01-02T09:04:34.346590Z\"}]}','webhook: HTTP 500');
CREATE TABLE `thumbs_deletion` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `shard` smallint(5) unsigned NOT NULL CHECK (`shard` >= 0),
  `item_type` varchar(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `item_id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `user_id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  PRIMARY KEY (`id`),
  KEY `thumbs_deletion_shard_f7fe2784` (`shard`),
  KEY `deletion_item` (`item_type`,`item_id`)
) ENGINE=InnoDB AUTO_INCREMENT=6;
INSERT INTO `thumbs_deletion` VALUES
  (1,0,'blog','4',''),
  (2,0,'bookmark','4',''),
  (3,0,'video','old',''),
  (4,0,'','','3'),
  (5,0,'','','6');
CREATE TABLE `thumbs_eventbatch` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `destination` varchar(16) NOT NULL,
  `payload` longtext NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `attempts` smallint(5) unsigned NOT NULL CHECK (`attempts` >= 0),
  `due_at` datetime(6) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `eventbatch_queue` (`destination`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4;
INSERT INTO `thumbs_eventbatch` VALUES
  (2,'webhook','{\"events\":[{\"id\":\"5e23263d-0246-462b-8a83-f70c2bf1d91f\",\"type\":\"thumb.liked\",\"item_type\":\"bookmark\",\"item_id\":\"1\",\"user\":{\"id\":\"1\",\"username\":\"alice\"},\"time\":\"2027-01-02T09:04:34.700642Z\"},{\"id\":\"4c7dae86-40a6-4ccd-b016-63c67a38156c\",\"type\":\"thumb.liked\",\"item_type\":\"comment\",\"item_id\":\"1\",\"user\":{\"id\":\"2\",\"username\":\"bob\"},\"time\":\"2027-01-02T09:04:34.714761Z\"},{\"id\":\"addd12ea-8c06-4a94-89bb-5f0ad2011976\",\"type\":\"thumb.liked\",\"item_type\":\"video\",\"item_id\":\"outro\",\"user\":{\"id\":\"4\",\"username\":\"ext:u1\",\"external_id\":\"u1\"},\"time\":\"2027-01-02T09:04:34.729391Z\"}]}','2027-01-02 09:04:34.736842',1,'2027-01-02 09:04:34.771191'),
  (3,'webhook','{\"events\":[{\"id\":\"b74310f1-7550-4bd7-b4a9-8fe44e00f626\",\"type\":\"thumb.unliked\",\"item_type\":\"blog\",\"item_id\":\"1\",\"user\":{\"id\":\"2\",\"username\":\"bob\"},\"time\":\"2027-01-02T09:04:34.937731Z\"}]}','2027-01-02 09:04:34.944158',0,'2027-01-02 09:04:34.944163');
CREATE TABLE `thumbs_rebuild` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `shard` smallint(5) unsigned NOT NULL CHECK (`shard` >= 0),
  `cause` varchar(16) NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `lost_since` datetime(6) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB;
CREATE TABLE `thumbs_slicelog` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `shard` smallint(5) unsigned NOT NULL CHECK (`shard` >= 0),
  `slice_id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `sealed_at` datetime(6) NOT NULL,
  `size` bigint(20) unsigned NOT NULL CHECK (`size` >= 0),
  `seconds` double NOT NULL,
  `hottest` json NOT NULL,
  PRIMARY KEY (`id`),
  KEY `thumbs_slicelog_sealed_at_cb9a34ec` (`sealed_at`)
) ENGINE=InnoDB AUTO_INCREMENT=4;
INSERT INTO `thumbs_slicelog` VALUES
  (1,0,'1798880674404720-bf00def9daee','2027-01-02 09:04:34.404720',10,0.019122e0,'{\"blog:1\": 2, \"blog:4\": 2, \"video:intro\": 2, \"blog:2\": 1, \"blog:3\": 1, \"video:old\": 1, \"video:rejected\": 1}'),
  (2,0,'1798880674526561-98f7e1f8d747','2027-01-02 09:04:34.526561',1,0.002625e0,'{\"video:outro\": 1}'),
  (3,0,'1798880674732472-91790acdd507','2027-01-02 09:04:34.732472',3,0.004796e0,'{\"bookmark:1\": 1, \"comment:1\": 1, \"video:outro\": 1}');
CREATE TABLE `thumbs_synccursor` (
  `shard` smallint(5) unsigned NOT NULL CHECK (`shard` >= 0),
  `shard_count` smallint(5) unsigned NOT NULL CHECK (`shard_count` >= 0),
  `slice_id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `position` bigint(20) unsigned NOT NULL CHECK (`position` >= 0),
  `done` tinyint(1) NOT NULL,
  `verbatim` tinyint(1) NOT NULL,
  `latest_seal` bigint(20) NOT NULL,
  `stored_until` datetime(6) DEFAULT NULL,
  `last_run_at` datetime(6) DEFAULT NULL,
  `changes_stored` bigint(20) unsigned NOT NULL CHECK (`changes_stored` >= 0),
  PRIMARY KEY (`shard`)
) ENGINE=InnoDB;
INSERT INTO `thumbs_synccursor` VALUES
  (0,1,'1798880674940244-c9ffb04001f1',1,0,1,1798880674940244,'2027-01-02 09:04:34.731130','2027-01-02 09:04:34.742228',15);
CREATE TABLE `thumbs_thumb` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `item_type` varchar(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `item_id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `liked_at` datetime(6) NOT NULL,
  `user_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `thumb_once` (`item_type`,`item_id`,`user_id`),
  KEY `thumb_likers` (`item_type`,`item_id`,`liked_at`,`user_id`),
  KEY `thumb_history` (`user_id`,`item_type`,`liked_at`,`item_id`),
  KEY `thumb_recent` (`liked_at`)
) ENGINE=InnoDB AUTO_INCREMENT=43;
INSERT INTO `thumbs_thumb` VALUES
  (16,'blog','1','2027-01-02 09:04:34.232000',1),
  (18,'blog','2','2027-01-02 09:04:34.247000',1),
  (19,'blog','3','2027-01-02 09:04:34.309000',3),
  (20,'blog','4','2027-01-02 09:04:34.261000',1),
  (30,'blog','4','2027-01-02 09:04:34.290000',2),
  (40,'bookmark','1','2027-01-02 09:04:34.700000',1),
  (41,'comment','1','2027-01-02 09:04:34.714000',2),
  (31,'video','intro','2027-01-02 09:04:34.329000',4),
  (36,'video','intro','2027-01-02 09:04:34.387000',5),
  (38,'video','old','2027-01-02 09:04:34.346000',4),
  (39,'video','outro','2027-01-02 09:04:34.520000',6),
  (42,'video','outro','2027-01-02 09:04:34.729000',4);
CREATE TABLE `thumbs_thumbcount` (
  `item_type` varchar(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `item_id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `count` bigint(20) NOT NULL,
  PRIMARY KEY (`item_type`,`item_id`),
  KEY `thumbcount_top` (`item_type`,`count` DESC,`item_id`)
) ENGINE=InnoDB;
INSERT INTO `thumbs_thumbcount` VALUES
  ('blog','4',2),
  ('blog','1',1),
  ('blog','2',1),
  ('blog','3',1),
  ('bookmark','1',1),
  ('comment','1',1),
  ('video','intro',2),
  ('video','outro',2),
  ('video','old',1);
CREATE TABLE `users_servicekey` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `name` varchar(100) NOT NULL,
  `digest` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `prefix` varchar(10) NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `revoked_at` datetime(6) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `digest` (`digest`)
) ENGINE=InnoDB AUTO_INCREMENT=3;
INSERT INTO `users_servicekey` VALUES
  (1,'shop','785b98bfe354fd8e5ddf3c7172c7c035ef2a047495372b06e9eef8e74e0885c0','tsk_qVbowz','2027-01-02 09:04:34.091455',NULL),
  (2,'old shop','255981d39c9b30de643937aa2c588d0108f149f7b8af792542f3d4116bea6aac','tsk_AnaAI1','2027-01-02 09:04:34.092491','2027-01-02 09:04:34.093405');
CREATE TABLE `users_token` (
  `digest` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `expires_at` datetime(6) NOT NULL,
  `user_id` bigint(20) NOT NULL,
  PRIMARY KEY (`digest`),
  KEY `users_token_user_id_af964690_fk_users_user_id` (`user_id`),
  KEY `users_token_expires_at_dbfca7d3` (`expires_at`),
  CONSTRAINT `users_token_user_id_af964690_fk_users_user_id` FOREIGN KEY (`user_id`) REFERENCES `users_user` (`id`)
) ENGINE=InnoDB;
INSERT INTO `users_token` VALUES
  ('61787c43c9a4c20dbd9a481f9ded934133a7e7422524ea22802648b06d4a5742','2027-01-02 09:04:33.741894','2126-12-09 09:04:33.741817',2),
  ('87e492ba7a21de3d850676593b4c8a894887feb60c108a357f255cd0b3d6c418','2027-01-02 09:04:32.121126','2126-12-09 09:04:32.121029',1),
  ('87e703a30dd78b1ef011a82ed53c0a247f9c426710714873989bec05dcb169b1','2027-01-02 09:04:32.765976','2126-12-09 09:04:32.765919',2);
CREATE TABLE `users_user` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `password` varchar(128) NOT NULL,
  `last_login` datetime(6) DEFAULT NULL,
  `is_superuser` tinyint(1) NOT NULL,
  `username` varchar(150) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_520_ci NOT NULL,
  `first_name` varchar(150) NOT NULL,
  `last_name` varchar(150) NOT NULL,
  `email` varchar(254) NOT NULL,
  `is_staff` tinyint(1) NOT NULL,
  `is_active` tinyint(1) NOT NULL,
  `date_joined` datetime(6) NOT NULL,
  `external_id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `username` (`username`),
  UNIQUE KEY `external_id` (`external_id`),
  KEY `user_email` (`email`),
  KEY `user_active` (`is_active`),
  KEY `user_staff` (`is_staff`)
) ENGINE=InnoDB AUTO_INCREMENT=8;
INSERT INTO `users_user` VALUES
  (1,'pbkdf2_sha256$1000000$fQOuwCf3wZeFNLnOZyBl9W$kz4Y9DAYiAjCzyHlqXomSnVDVu9I82sNR5k8xGinlhU=','2027-01-02 09:04:34.101873',0,'alice','','','',0,1,'2027-01-02 09:04:31.479372',NULL),
  (2,'pbkdf2_sha256$1000000$VOljP7hSkqd7tCQ8Ez2znG$Z2o1gDsQRR3ZO3CBlqGIkEdsOI1vLLBSO5o7szxBt5I=','2027-01-02 09:04:34.069854',0,'bob','','','',0,1,'2027-01-02 09:04:32.140162',NULL),
  (4,'!',NULL,0,'ext:u1','','','',0,1,'2027-01-02 09:04:34.326632','u1'),
  (5,'!',NULL,0,'ext:U1#1','','','',0,1,'2027-01-02 09:04:34.384946','U1'),
  (7,'!',NULL,0,'ext:u2','','','',0,1,'2027-01-02 09:04:34.903408','u2');
CREATE TABLE `users_user_groups` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `user_id` bigint(20) NOT NULL,
  `group_id` int(11) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `users_user_groups_user_id_group_id_b88eab82_uniq` (`user_id`,`group_id`),
  KEY `users_user_groups_group_id_9afc8d0e_fk_auth_group_id` (`group_id`),
  CONSTRAINT `users_user_groups_group_id_9afc8d0e_fk_auth_group_id` FOREIGN KEY (`group_id`) REFERENCES `auth_group` (`id`),
  CONSTRAINT `users_user_groups_user_id_5f6f5a90_fk_users_user_id` FOREIGN KEY (`user_id`) REFERENCES `users_user` (`id`)
) ENGINE=InnoDB;
CREATE TABLE `users_user_user_permissions` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `user_id` bigint(20) NOT NULL,
  `permission_id` int(11) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `users_user_user_permissions_user_id_permission_id_43338c45_uniq` (`user_id`,`permission_id`),
  KEY `users_user_user_perm_permission_id_0b93982e_fk_auth_perm` (`permission_id`),
  CONSTRAINT `users_user_user_perm_permission_id_0b93982e_fk_auth_perm` FOREIGN KEY (`permission_id`) REFERENCES `auth_permission` (`id`),
  CONSTRAINT `users_user_user_permissions_user_id_20aca447_fk_users_user_id` FOREIGN KEY (`user_id`) REFERENCES `users_user` (`id`)
) ENGINE=InnoDB;
