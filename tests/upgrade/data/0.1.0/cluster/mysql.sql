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
  (1,1,'2027-01-02 09:04:46.693384','2027-01-02 09:04:46.693616','One','Some text',1),
  (2,2,'2027-01-02 09:04:46.722709','2027-01-02 09:04:46.722888','绿茶','Some text',1),
  (3,1,'2027-01-02 09:04:46.751809','2027-01-02 09:04:46.752059','Three','Some text',1);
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
  (1,1,'2027-01-02 09:04:46.800196','2027-01-02 09:04:46.800422','A comment',2,1);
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
  (1,'thumbs: sync','thumbs.tasks.sync','[]','{}',NULL,NULL,NULL,NULL,1,NULL,0,'2027-01-02 09:04:42.727241','',NULL,1,NULL,0,NULL,NULL,'{}',NULL,30),
  (2,'thumbs: nightly compensation','thumbs.tasks.compensate','[]','{}',NULL,NULL,NULL,NULL,1,NULL,0,'2027-01-02 09:04:42.732407','',1,NULL,NULL,0,NULL,NULL,'{}',NULL,300),
  (3,'thumbs: missed compensation','thumbs.tasks.compensate','[]','{}',NULL,NULL,NULL,NULL,1,NULL,0,'2027-01-02 09:04:42.737376','',NULL,2,NULL,0,NULL,NULL,'{}',NULL,300);
CREATE TABLE `django_celery_beat_periodictasks` (
  `ident` smallint(6) NOT NULL,
  `last_update` datetime(6) NOT NULL,
  PRIMARY KEY (`ident`)
) ENGINE=InnoDB;
INSERT INTO `django_celery_beat_periodictasks` VALUES
  (1,'2027-01-02 09:04:42.737701');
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
  (1,'contenttypes','0001_initial','2027-01-02 09:04:41.840501'),
  (2,'contenttypes','0002_remove_content_type_name','2027-01-02 09:04:41.853003'),
  (3,'auth','0001_initial','2027-01-02 09:04:41.895260'),
  (4,'auth','0002_alter_permission_name_max_length','2027-01-02 09:04:41.904529'),
  (5,'auth','0003_alter_user_email_max_length','2027-01-02 09:04:41.908747'),
  (6,'auth','0004_alter_user_username_opts','2027-01-02 09:04:41.912589'),
  (7,'auth','0005_alter_user_last_login_null','2027-01-02 09:04:41.916358'),
  (8,'auth','0006_require_contenttypes_0002','2027-01-02 09:04:41.917116'),
  (9,'auth','0007_alter_validators_add_error_messages','2027-01-02 09:04:41.924167'),
  (10,'auth','0008_alter_user_username_max_length','2027-01-02 09:04:41.927907'),
  (11,'auth','0009_alter_user_last_name_max_length','2027-01-02 09:04:41.931434'),
  (12,'auth','0010_alter_group_name_max_length','2027-01-02 09:04:41.937401'),
  (13,'auth','0011_update_proxy_permissions','2027-01-02 09:04:41.941411'),
  (14,'auth','0012_alter_user_first_name_max_length','2027-01-02 09:04:41.945622'),
  (15,'users','0001_initial','2027-01-02 09:04:42.034708'),
  (16,'admin','0001_initial','2027-01-02 09:04:42.054733'),
  (17,'admin','0002_logentry_remove_auto_add','2027-01-02 09:04:42.061207'),
  (18,'admin','0003_logentry_add_action_flag_choices','2027-01-02 09:04:42.066838'),
  (19,'blogs','0001_initial','2027-01-02 09:04:42.110069'),
  (20,'django_celery_beat','0001_initial','2027-01-02 09:04:42.135027'),
  (21,'django_celery_beat','0002_auto_20161118_0346','2027-01-02 09:04:42.149853'),
  (22,'django_celery_beat','0003_auto_20161209_0049','2027-01-02 09:04:42.157878'),
  (23,'django_celery_beat','0004_auto_20170221_0000','2027-01-02 09:04:42.160763'),
  (24,'django_celery_beat','0005_add_solarschedule_events_choices','2027-01-02 09:04:42.163478'),
  (25,'django_celery_beat','0006_auto_20180322_0932','2027-01-02 09:04:42.207988'),
  (26,'django_celery_beat','0007_auto_20180521_0826','2027-01-02 09:04:42.232038'),
  (27,'django_celery_beat','0008_auto_20180914_1922','2027-01-02 09:04:42.261339'),
  (28,'django_celery_beat','0006_auto_20180210_1226','2027-01-02 09:04:42.279452'),
  (29,'django_celery_beat','0006_periodictask_priority','2027-01-02 09:04:42.290314'),
  (30,'django_celery_beat','0009_periodictask_headers','2027-01-02 09:04:42.302348'),
  (31,'django_celery_beat','0010_auto_20190429_0326','2027-01-02 09:04:42.519192'),
  (32,'django_celery_beat','0011_auto_20190508_0153','2027-01-02 09:04:42.538704'),
  (33,'django_celery_beat','0012_periodictask_expire_seconds','2027-01-02 09:04:42.549961'),
  (34,'django_celery_beat','0013_auto_20200609_0727','2027-01-02 09:04:42.558985'),
  (35,'django_celery_beat','0014_remove_clockedschedule_enabled','2027-01-02 09:04:42.565454'),
  (36,'django_celery_beat','0015_edit_solarschedule_events_choices','2027-01-02 09:04:42.568405'),
  (37,'django_celery_beat','0016_alter_crontabschedule_timezone','2027-01-02 09:04:42.577287'),
  (38,'django_celery_beat','0017_alter_crontabschedule_month_of_year','2027-01-02 09:04:42.584362'),
  (39,'django_celery_beat','0018_improve_crontab_helptext','2027-01-02 09:04:42.591345'),
  (40,'django_celery_beat','0019_alter_periodictasks_options','2027-01-02 09:04:42.593163'),
  (41,'sessions','0001_initial','2027-01-02 09:04:42.600862'),
  (42,'thumbs','0001_initial','2027-01-02 09:04:42.678736');
CREATE TABLE `django_session` (
  `session_key` varchar(40) NOT NULL,
  `session_data` longtext NOT NULL,
  `expire_date` datetime(6) NOT NULL,
  PRIMARY KEY (`session_key`),
  KEY `django_session_expire_date_a5c62663` (`expire_date`)
) ENGINE=InnoDB;
INSERT INTO `django_session` VALUES
  ('7lakgr8gbpkedgy43y7rsf4jdggi3apb','.eJxVjEsOAiEQBe_C2hDaRj4u3XsG0kAjowaSYWZlvLtOMgvdvqp6LxFoXWpYB89hyuIsQBx-t0jpwW0D-U7t1mXqbZmnKDdF7nTIa8_8vOzu30GlUb91tKY4l7VzHE-kKGKBZI5eWYJEbD0XUIBsktIKHDIzYbZUMBmtPYr3B_PGOC0:1xjv2c:VUjkO3uHgo3cfa6F3XFovhoYmpB8hmeOYEWUHR6ft-o','2126-12-09 09:04:46.676522');
CREATE TABLE `thumbs_alert` (
  `problem` varchar(32) NOT NULL,
  `sent_at` datetime(6) NOT NULL,
  PRIMARY KEY (`problem`)
) ENGINE=InnoDB;
INSERT INTO `thumbs_alert` VALUES
  ('dead_letters','2027-01-02 09:04:47.034655'),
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
  (1,'2027-01-02 09:04:47.114437','2027-01-02 09:04:47.282264',7,0,'[]');
CREATE TABLE `thumbs_dailycount` (
  `item_type` varchar(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `item_id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `day` date NOT NULL,
  `count` bigint(20) NOT NULL,
  PRIMARY KEY (`item_type`,`item_id`,`day`),
  KEY `dailycount_top` (`item_type`,`day`,`count` DESC,`item_id`)
) ENGINE=InnoDB;
INSERT INTO `thumbs_dailycount` VALUES
  ('blog','2','2027-01-02',2),
  ('blog','4','2027-01-02',2),
  ('blog','1','2027-01-02',1),
  ('blog','3','2027-01-02',1),
  ('bookmark','1','2027-01-02',1),
  ('comment','1','2027-01-02',1),
  ('video','intro','2027-01-02',2),
  ('video','outro','2027-01-02',2),
  ('video','7','2027-01-02',1),
  ('video','old','2027-01-02',1);
CREATE TABLE `thumbs_deadletter` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `kind` varchar(16) NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `record` longtext NOT NULL,
  `cause` longtext NOT NULL,
  PRIMARY KEY (`id`),
  KEY `thumbs_deadletter_created_at_d0967d52` (`created_at`)
) ENGINE=InnoDB AUTO_INCREMENT=5;
INSERT INTO `thumbs_deadletter` VALUES
  (1,'change','2027-01-02 09:04:47.025535','video:rejected:4 1798880686955915','OperationalError: (1644, \'Unhandled user-defined exception condition\')'),
  (2,'events','2027-01-02 09:04:47.088597','{\"events\":[{\"id\":\"8e22aebe-9f80-434f-8256-548a8270ed40\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"4\",\"user\":{\"id\":\"1\",\"username\":\"alice\"},\"time\":\"2027-01-02T09:04:46.857640Z\"},{\"id\":\"5b10acfe-5dbf-496c-b306-1ffc3e1df691\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"4\",\"user\":{\"id\":\"2\",\"username\":\"bob\"},\"time\":\"2027-01-02T09:04:46.889156Z\"}]}','webhook: HTTP 500'),
  (3,'events','2027-01-02 09:04:47.088611','{\"events\":[{\"id\":\"be762fff-65fd-4bc5-9694-67020a4c46ca\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"2\",\"user\":{\"id\":\"1\",\"username\":\"alice\"},\"time\":\"2027-01-02T09:04:46.842589Z\"},{\"id\":\"c0c34010-8081-44ef-a227-f278007c3aee\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"3\",\"user\":{\"id\":\"3\",\"username\":\"carol\"},\"time\":\"2027-01-02T09:04:46.905588Z\"}]}','webhook: HTTP 500'),
  (4,'events','2027-01-02 09:04:47.088620','{\"events\":[{\"id\":\"5143e933-9fe5-4b9b-a5e7-389f3d747aa8\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"1\",\"user\":{\"id\":\"1\",\"username\":\"alice\"},\"time\":\"2027-01-02T09:04:46.827156Z\"},{\"id\":\"49d8fe8b-09db-464e-9391-64cd225d74e4\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"1\",\"user\":{\"id\":\"2\",\"username\":\"bob\"},\"time\":\"2027-01-02T09:04:46.873020Z\"},{\"id\":\"0a30a5d6-b5b0-4a12-bbda-2c251eee189a\",\"type\":\"thumb.liked\",\"item_type\":\"video\",\"item_id\":\"intro\",\"user\":{\"id\":\"4\",\"username\":\"ext:u1\",\"external_id\":\"u1\"},\"time\":\"2027-01-02T09:04:46.924288Z\"},{\"id\":\"19281ff4-0a8b-4835-9cfc-60ee0a41334f\",\"type\":\"thumb.liked\",\"item_type\":\"video\",\"item_id\":\"intro\",\"user\":{\"id\":\"5\",\"username\":\"ext:U1#1\",\"external_id\":\"U1\"},\"time\":\"2027-01-02T09:04:46.979304Z\"},{\"id\":\"12c59c87-0dae-4f77-855c-0aedbb27c835\",\"type\":\"thumb.liked\",\"item_type\":\"video\",\"item_id\":\"old\",\"user\":{\"id\":\"4\",\"username\":\"ext:u1\",\"external_id\":\"u1\"},\"time\":\"2027-01-02T09:04:46.939877Z\"}]}','webhook: HTTP 500');
CREATE TABLE `thumbs_deletion` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `shard` smallint(5) unsigned NOT NULL CHECK (`shard` >= 0),
  `item_type` varchar(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `item_id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `user_id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  PRIMARY KEY (`id`),
  KEY `thumbs_deletion_shard_f7fe2784` (`shard`),
  KEY `deletion_item` (`item_type`,`item_id`)
) ENGINE=InnoDB AUTO_INCREMENT=10;
INSERT INTO `thumbs_deletion` VALUES
  (1,0,'blog','4',''),
  (2,2,'bookmark','4',''),
  (3,2,'video','old',''),
  (4,0,'','','3'),
  (5,1,'','','3'),
  (6,2,'','','3'),
  (7,0,'','','6'),
  (8,1,'','','6'),
  (9,2,'','','6');
CREATE TABLE `thumbs_eventbatch` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `destination` varchar(16) NOT NULL,
  `payload` longtext NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `attempts` smallint(5) unsigned NOT NULL CHECK (`attempts` >= 0),
  `due_at` datetime(6) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `eventbatch_queue` (`destination`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=8;
INSERT INTO `thumbs_eventbatch` VALUES
  (4,'webhook','{\"events\":[{\"id\":\"a1093da6-735d-4f37-a22a-9b5ecedea332\",\"type\":\"thumb.liked\",\"item_type\":\"bookmark\",\"item_id\":\"1\",\"user\":{\"id\":\"1\",\"username\":\"alice\"},\"time\":\"2027-01-02T09:04:47.313673Z\"},{\"id\":\"4cba4321-98f7-4f33-8b76-3168d0eac677\",\"type\":\"thumb.liked\",\"item_type\":\"comment\",\"item_id\":\"1\",\"user\":{\"id\":\"2\",\"username\":\"bob\"},\"time\":\"2027-01-02T09:04:47.328646Z\"},{\"id\":\"6f10fbe2-e52d-475b-9c8b-d8115c912dae\",\"type\":\"thumb.liked\",\"item_type\":\"video\",\"item_id\":\"outro\",\"user\":{\"id\":\"4\",\"username\":\"ext:u1\",\"external_id\":\"u1\"},\"time\":\"2027-01-02T09:04:47.343882Z\"}]}','2027-01-02 09:04:47.357291',1,'2027-01-02 09:04:47.392900'),
  (5,'webhook','{\"events\":[{\"id\":\"17ad8a4f-f4e1-4b32-9c01-81067bd59d51\",\"type\":\"thumb.liked\",\"item_type\":\"video\",\"item_id\":\"7\",\"user\":{\"id\":\"7\",\"username\":\"ext:u2\",\"external_id\":\"u2\"},\"time\":\"2027-01-02T09:04:47.542618Z\"}]}','2027-01-02 09:04:47.563637',0,'2027-01-02 09:04:47.563644'),
  (6,'webhook','{\"events\":[{\"id\":\"86e56f5c-8473-4694-9b2c-7f04cf977a44\",\"type\":\"thumb.liked\",\"item_type\":\"blog\",\"item_id\":\"2\",\"user\":{\"id\":\"2\",\"username\":\"bob\"},\"time\":\"2027-01-02T09:04:47.447588Z\"}]}','2027-01-02 09:04:47.569330',0,'2027-01-02 09:04:47.569335'),
  (7,'webhook','{\"events\":[{\"id\":\"bc9a6545-b266-41d5-bf63-a51f6d39ae58\",\"type\":\"thumb.unliked\",\"item_type\":\"blog\",\"item_id\":\"1\",\"user\":{\"id\":\"2\",\"username\":\"bob\"},\"time\":\"2027-01-02T09:04:47.558126Z\"}]}','2027-01-02 09:04:47.574479',0,'2027-01-02 09:04:47.574484');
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
) ENGINE=InnoDB AUTO_INCREMENT=7;
INSERT INTO `thumbs_slicelog` VALUES
  (1,0,'1798880686992348-f50dccf0b594','2027-01-02 09:04:46.992348',2,0.005002e0,'{\"blog:4\": 2}'),
  (2,1,'1798880687004349-c8c4e1ec351e','2027-01-02 09:04:47.004349',2,0.004587e0,'{\"blog:2\": 1, \"blog:3\": 1}'),
  (3,2,'1798880687015076-b2e45cd2f0fe','2027-01-02 09:04:47.015076',6,0.012263e0,'{\"blog:1\": 2, \"video:intro\": 2, \"video:old\": 1, \"video:rejected\": 1}'),
  (4,2,'1798880687121958-0964f621103b','2027-01-02 09:04:47.121958',1,0.002536e0,'{\"video:outro\": 1}'),
  (5,2,'1798880687352281-8254c35afb98','2027-01-02 09:04:47.352281',3,0.005497e0,'{\"bookmark:1\": 1, \"comment:1\": 1, \"video:outro\": 1}'),
  (6,0,'1798880687560346-15b498bb301e','2027-01-02 09:04:47.560346',1,0.00369e0,'{\"video:7\": 1}');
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
  (0,3,'1798880687560346-15b498bb301e',1,1,1,1798880687560346,'2027-01-02 09:04:47.560346','2027-01-02 09:04:47.347507',3),
  (1,3,'1798880687566172-dd26c85ed42d',1,0,1,1798880687566172,'2027-01-02 09:04:47.348884','2027-01-02 09:04:47.350114',3),
  (2,3,'1798880687571388-f44df2cc4f32',1,0,1,1798880687571388,'2027-01-02 09:04:47.351366','2027-01-02 09:04:47.363591',11);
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
) ENGINE=InnoDB AUTO_INCREMENT=29;
INSERT INTO `thumbs_thumb` VALUES
  (14,'blog','1','2027-01-02 09:04:46.827000',1),
  (4,'blog','2','2027-01-02 09:04:46.842000',1),
  (28,'blog','2','2027-01-02 09:04:47.447000',2),
  (5,'blog','3','2027-01-02 09:04:46.905000',3),
  (1,'blog','4','2027-01-02 09:04:46.857000',1),
  (2,'blog','4','2027-01-02 09:04:46.889000',2),
  (24,'bookmark','1','2027-01-02 09:04:47.313000',1),
  (25,'comment','1','2027-01-02 09:04:47.328000',2),
  (27,'video','7','2027-01-02 09:04:47.542000',7),
  (16,'video','intro','2027-01-02 09:04:46.924000',4),
  (20,'video','intro','2027-01-02 09:04:46.979000',5),
  (22,'video','old','2027-01-02 09:04:46.939000',4),
  (23,'video','outro','2027-01-02 09:04:47.111000',6),
  (26,'video','outro','2027-01-02 09:04:47.343000',4);
CREATE TABLE `thumbs_thumbcount` (
  `item_type` varchar(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `item_id` varchar(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  `count` bigint(20) NOT NULL,
  PRIMARY KEY (`item_type`,`item_id`),
  KEY `thumbcount_top` (`item_type`,`count` DESC,`item_id`)
) ENGINE=InnoDB;
INSERT INTO `thumbs_thumbcount` VALUES
  ('blog','2',2),
  ('blog','4',2),
  ('blog','1',1),
  ('blog','3',1),
  ('bookmark','1',1),
  ('comment','1',1),
  ('video','intro',2),
  ('video','outro',2),
  ('video','7',1),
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
  (1,'shop','3914eef65f94af1d5abc6cf36e684f69bf1e75c995371220ae2960dfce464cae','tsk_voqAbZ','2027-01-02 09:04:46.665640',NULL),
  (2,'old shop','501a892612c35a01bdd7890b9845b2322f76026686053051c909c24190c269b2','tsk_FvRly6','2027-01-02 09:04:46.666466','2027-01-02 09:04:46.667283');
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
  ('3421171e71bc3c9ad50ae4032c3b6d2d530f1f417430af59c706c599ff78b556','2027-01-02 09:04:44.728376','2126-12-09 09:04:44.728265',1),
  ('f469d070a9cd8b596ce542c3d703bbc26318b602b9c9a4a1c0d48405a7fa7a8e','2027-01-02 09:04:45.360495','2126-12-09 09:04:45.360434',2),
  ('ffac92d524db627db8054f692dba2ef6f426cfcd59cdfe8f69865d9bbe17a3c1','2027-01-02 09:04:46.328000','2126-12-09 09:04:46.327939',2);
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
  (1,'pbkdf2_sha256$1000000$ohLBb4aTLYu0lhOmFyb0TB$8fMTsv8ox3WAI3yn4BO4er1KNMomL4UrPj8YeZg0F+M=','2027-01-02 09:04:46.675774',0,'alice','','','',0,1,'2027-01-02 09:04:44.101945',NULL),
  (2,'pbkdf2_sha256$1000000$DKfn11UG9Mbms853Z0yBo1$g26YhkQKOAvNAMJj3MjXYmf3fwqCRlBguX/HC5lo8j8=','2027-01-02 09:04:46.644922',0,'bob','','','',0,1,'2027-01-02 09:04:44.747975',NULL),
  (4,'!',NULL,0,'ext:u1','','','',0,1,'2027-01-02 09:04:46.921219','u1'),
  (5,'!',NULL,0,'ext:U1#1','','','',0,1,'2027-01-02 09:04:46.976505','U1'),
  (7,'!',NULL,0,'ext:u2','','','',0,1,'2027-01-02 09:04:47.522385','u2');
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
